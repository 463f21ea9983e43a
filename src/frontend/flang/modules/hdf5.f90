! HDF5's Fortran interface, over the library's C routines. Dimensions are in the reverse of C's order.
module hdf5
  use, intrinsic :: iso_c_binding, only: c_char, c_loc, c_null_char, c_null_ptr, c_ptr
  implicit integer(4) (a-z)

  integer(4), parameter :: hid_t = 8, hsize_t = 8, hssize_t = 8, haddr_t = 8, size_t = 8
  integer(4), parameter :: h5_integer_kind = 0, h5_real_kind = 1
  integer(4), parameter :: h5f_acc_rdonly_f = 0, h5f_acc_rdwr_f = 1, h5f_acc_trunc_f = 2, h5f_acc_excl_f = 4
  integer(4), parameter :: h5f_scope_local_f = 0, h5f_scope_global_f = 1
  integer(4), parameter :: h5s_scalar_f = 0, h5s_simple_f = 1, h5s_null_f = 2
  integer(4), parameter :: h5s_select_set_f = 0, h5s_select_or_f = 1, h5s_select_and_f = 2
  integer(4), parameter :: h5t_integer_f = 0, h5t_float_f = 1, h5t_string_f = 3, h5t_compound_f = 6
  integer(4), parameter :: h5t_str_nullterm_f = 0, h5t_str_nullpad_f = 1, h5t_str_spacepad_f = 2
  integer(4), parameter :: h5g_group_f = 0, h5g_dataset_f = 1, h5g_type_f = 2, h5g_link_f = 3
  integer(4), parameter :: h5fd_mpio_independent_f = 0, h5fd_mpio_collective_f = 1
  integer(8), parameter :: h5p_default_f = 0, h5s_all_f = 0, h5s_unlimited_f = -1
  integer(8) :: h5t_native_integer, h5t_native_real, h5t_native_double, h5t_native_character, h5t_string
  integer(8) :: h5t_fortran_s1, h5t_c_s1, h5t_ieee_f32le, h5t_ieee_f64le, h5t_ieee_f32be, h5t_ieee_f64be
  integer(8) :: h5t_std_i8le, h5t_std_i16le, h5t_std_i32le, h5t_std_i64le, h5t_std_i32be, h5t_std_i64be
  integer(8) :: h5p_file_create_f, h5p_file_access_f, h5p_dataset_create_f, h5p_dataset_xfer_f

  private :: c_char, c_loc, c_null_char, c_null_ptr, c_ptr, get_id, get_status, reverse_extents, to_c_string
  private :: read_variable
!c H5open i, H5Eset_auto2 ilaa, H5Fcreate lsill, H5Fopen lsil, H5Fclose il, H5Fflush ili, H5Fis_hdf5 is
!c H5Gcreate2 llslll, H5Gopen2 llsl, H5Gclose il, H5Gget_num_objs ilp, H5Gget_objtype_by_idx ill
!c H5Lexists ilsl, H5Ldelete ilsl, H5Lget_name_by_idx llsiilsll
!c H5Dcreate2 llslllll, H5Dopen2 llsl, H5Dclose il, H5Dget_space ll, H5Dget_type ll, H5Dset_extent ilp
!c H5Dread illllla, H5Dwrite illllla
!c H5Acreate2 llsllll, H5Aopen llsl, H5Aclose il, H5Aexists ils, H5Aget_space ll, H5Aget_type ll
!c H5Aread illa, H5Awrite illa
!c H5Screate li, H5Screate_simple lipp, H5Sclose il, H5Sget_simple_extent_ndims il, H5Sget_simple_extent_dims ilpp
!c H5Sget_simple_extent_npoints ll, H5Sselect_hyperslab ilipppp, H5Sselect_none il, H5Sselect_all il
!c H5Tcopy ll, H5Tclose il, H5Tget_class il, H5Tget_size ll, H5Tget_precision ll, H5Tset_size ill, H5Tset_strpad ili
!c H5Tequal ill, H5Tcreate lil, H5Tinsert ilsll
!c H5Pcreate ll, H5Pclose il, H5Pset_chunk ilip, H5Pset_deflate ili, H5Pset_shuffle il

  interface h5dread_f
    module procedure h5dread_array, h5dread_pointer
  end interface
  interface h5dwrite_f
    module procedure h5dwrite_array, h5dwrite_pointer
  end interface
  interface h5aread_f
    module procedure h5aread_array, h5aread_pointer
  end interface
  interface h5awrite_f
    module procedure h5awrite_array, h5awrite_pointer
  end interface

contains

  integer(8) function read_variable(name)
    character(*), intent(in) :: name
    integer(8), external :: accsim_read_library_variable
    read_variable = accsim_read_library_variable(name // '_g')
  end function

  ! The identifier of the default if `id` is absent.
  integer(8) function get_id(id)
    integer(8), intent(in), optional :: id
    get_id = h5p_default_f
    if (present(id)) get_id = id
  end function

  function get_status(id)
    integer(8), intent(in) :: id
    get_status = merge(-1, 0, id < 0)
  end function

  function to_c_string(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1) :: to_c_string
    to_c_string = trim(text) // c_null_char
  end function

  ! The first `rank` of `extents`, or of `defaults` if that is absent.
  function reverse_extents(rank, defaults, extents)
    integer(8), intent(in) :: defaults(*)
    integer(8), intent(in), optional :: extents(*)
    integer(8) :: reverse_extents(rank)
    if (present(extents)) then
      reverse_extents = extents(rank:1:-1)
    else
      reverse_extents = defaults(rank:1:-1)
    end if
  end function

  subroutine h5open_f(error)
    error = H5open()
    h5t_native_integer = read_variable('H5T_NATIVE_INT')
    h5t_native_real = read_variable('H5T_NATIVE_FLOAT')
    h5t_native_double = read_variable('H5T_NATIVE_DOUBLE')
    h5t_fortran_s1 = read_variable('H5T_FORTRAN_S1')
    h5t_native_character = h5t_fortran_s1
    h5t_c_s1 = read_variable('H5T_C_S1')
    h5t_string = H5Tcopy(h5t_c_s1)
    error = min(error, H5Tset_size(h5t_string, -1_8))
    h5t_ieee_f32le = read_variable('H5T_IEEE_F32LE')
    h5t_ieee_f64le = read_variable('H5T_IEEE_F64LE')
    h5t_ieee_f32be = read_variable('H5T_IEEE_F32BE')
    h5t_ieee_f64be = read_variable('H5T_IEEE_F64BE')
    h5t_std_i8le = read_variable('H5T_STD_I8LE')
    h5t_std_i16le = read_variable('H5T_STD_I16LE')
    h5t_std_i32le = read_variable('H5T_STD_I32LE')
    h5t_std_i64le = read_variable('H5T_STD_I64LE')
    h5t_std_i32be = read_variable('H5T_STD_I32BE')
    h5t_std_i64be = read_variable('H5T_STD_I64BE')
    h5p_file_create_f = read_variable('H5P_CLS_FILE_CREATE_ID')
    h5p_file_access_f = read_variable('H5P_CLS_FILE_ACCESS_ID')
    h5p_dataset_create_f = read_variable('H5P_CLS_DATASET_CREATE_ID')
    h5p_dataset_xfer_f = read_variable('H5P_CLS_DATASET_XFER_ID')
  end subroutine

  ! The C library stays open, as it does after the original routine.
  subroutine h5close_f(error)
    error = 0
  end subroutine

  subroutine h5eset_auto_f(printflag, hdferr)
    hdferr = 0
    if (printflag == 0) hdferr = H5Eset_auto2(0_8, c_null_ptr, c_null_ptr)
  end subroutine

  integer(8) function h5kind_to_type(ikind, flag)
    character(8), parameter :: integer_names(8) = [character(8) :: 'INT8', 'INT16', '', 'INT32', '', '', '', 'INT64']
    if (flag == h5_real_kind) then
      h5kind_to_type = merge(h5t_native_double, h5t_native_real, ikind == 8)
    else
      h5kind_to_type = read_variable('H5T_NATIVE_' // trim(integer_names(ikind)))
    end if
  end function

  subroutine h5fcreate_f(name, access_flags, file_id, hdferr, creation_prp, access_prp)
    character(*), intent(in) :: name
    integer(8) :: file_id
    integer(8), optional :: creation_prp, access_prp
    file_id = H5Fcreate(to_c_string(name), access_flags, get_id(creation_prp), get_id(access_prp))
    hdferr = get_status(file_id)
  end subroutine

  subroutine h5fopen_f(name, access_flags, file_id, hdferr, access_prp)
    character(*), intent(in) :: name
    integer(8) :: file_id
    integer(8), optional :: access_prp
    file_id = H5Fopen(to_c_string(name), access_flags, get_id(access_prp))
    hdferr = get_status(file_id)
  end subroutine

  subroutine h5fflush_f(object_id, scope, hdferr)
    integer(8) :: object_id
    hdferr = H5Fflush(object_id, scope)
  end subroutine

  subroutine h5fis_hdf5_f(name, status, hdferr)
    character(*), intent(in) :: name
    logical(4) :: status
    answer = H5Fis_hdf5(to_c_string(name))
    status = answer > 0
    hdferr = min(answer, 0)
  end subroutine

  subroutine h5gcreate_f(loc_id, name, grp_id, hdferr, size_hint, lcpl_id, gcpl_id, gapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id, grp_id
    integer(8), optional :: size_hint, lcpl_id, gcpl_id, gapl_id
    grp_id = H5Gcreate2(loc_id, to_c_string(name), get_id(lcpl_id), get_id(gcpl_id), get_id(gapl_id))
    hdferr = get_status(grp_id)
  end subroutine

  subroutine h5gopen_f(loc_id, name, grp_id, hdferr, gapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id, grp_id
    integer(8), optional :: gapl_id
    grp_id = H5Gopen2(loc_id, to_c_string(name), get_id(gapl_id))
    hdferr = get_status(grp_id)
  end subroutine

  subroutine h5gn_members_f(loc_id, name, nmembers, hdferr)
    character(*), intent(in) :: name
    integer(8) :: loc_id, group, counts(1)
    call h5gopen_f(loc_id, name, group, hdferr)
    if (hdferr < 0) return
    hdferr = H5Gget_num_objs(group, counts)
    nmembers = int(counts(1), 4)
    hdferr = min(hdferr, H5Gclose(group))
  end subroutine

  subroutine h5gget_obj_info_idx_f(loc_id, name, idx, obj_name, obj_type, hdferr)
    character(*) :: name, obj_name
    integer(8) :: loc_id, group, name_len
    character(len(obj_name) + 1) :: buffer
    call h5gopen_f(loc_id, name, group, hdferr)
    if (hdferr < 0) return
    name_len = H5Lget_name_by_idx(group, to_c_string('.'), 0, 0, int(idx, 8), buffer, len(buffer, 8), h5p_default_f)
    if (name_len >= 0) then
      obj_name = buffer(:min(name_len, len(obj_name, 8)))
      obj_type = H5Gget_objtype_by_idx(group, int(idx, 8))
    end if
    hdferr = min(get_status(name_len), H5Gclose(group))
  end subroutine

  subroutine h5lexists_f(loc_id, name, link_exists, hdferr, lapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id
    logical(4) :: link_exists
    integer(8), optional :: lapl_id
    answer = H5Lexists(loc_id, to_c_string(name), get_id(lapl_id))
    link_exists = answer > 0
    hdferr = min(answer, 0)
  end subroutine

  subroutine h5ldelete_f(loc_id, name, hdferr, lapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id
    integer(8), optional :: lapl_id
    hdferr = H5Ldelete(loc_id, to_c_string(name), get_id(lapl_id))
  end subroutine

  subroutine h5dcreate_f(loc_id, name, type_id, space_id, dset_id, hdferr, dcpl_id, lcpl_id, dapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id, type_id, space_id, dset_id
    integer(8), optional :: dcpl_id, lcpl_id, dapl_id
    dset_id = H5Dcreate2(loc_id, to_c_string(name), type_id, space_id, get_id(lcpl_id), get_id(dcpl_id), get_id(dapl_id))
    hdferr = get_status(dset_id)
  end subroutine

  subroutine h5dopen_f(loc_id, name, dset_id, hdferr, dapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id, dset_id
    integer(8), optional :: dapl_id
    dset_id = H5Dopen2(loc_id, to_c_string(name), get_id(dapl_id))
    hdferr = get_status(dset_id)
  end subroutine

  subroutine h5dset_extent_f(dataset_id, size, hdferr)
    integer(8) :: dataset_id, size(*), space
    space = H5Dget_space(dataset_id)
    hdferr = H5Dset_extent(dataset_id, reverse_extents(H5Sget_simple_extent_ndims(space), size))
    hdferr = min(hdferr, H5Sclose(space))
  end subroutine

  subroutine h5acreate_f(loc_id, name, type_id, space_id, attr_id, hdferr, acpl_id, aapl_id)
    character(*), intent(in) :: name
    integer(8) :: loc_id, type_id, space_id, attr_id
    integer(8), optional :: acpl_id, aapl_id
    attr_id = H5Acreate2(loc_id, to_c_string(name), type_id, space_id, get_id(acpl_id), get_id(aapl_id))
    hdferr = get_status(attr_id)
  end subroutine

  subroutine h5aopen_f(obj_id, attr_name, attr_id, hdferr, aapl_id)
    character(*), intent(in) :: attr_name
    integer(8) :: obj_id, attr_id
    integer(8), optional :: aapl_id
    attr_id = H5Aopen(obj_id, to_c_string(attr_name), get_id(aapl_id))
    hdferr = get_status(attr_id)
  end subroutine

  subroutine h5aopen_name_f(obj_id, name, attr_id, hdferr)
    character(*), intent(in) :: name
    integer(8) :: obj_id, attr_id
    call h5aopen_f(obj_id, name, attr_id, hdferr)
  end subroutine

  subroutine h5aexists_f(obj_id, attr_name, attr_exists, hdferr)
    character(*), intent(in) :: attr_name
    integer(8) :: obj_id
    logical(4) :: attr_exists
    answer = H5Aexists(obj_id, to_c_string(attr_name))
    attr_exists = answer > 0
    hdferr = min(answer, 0)
  end subroutine

  subroutine h5screate_f(classtype, space_id, hdferr)
    integer(8) :: space_id
    space_id = H5Screate(classtype)
    hdferr = get_status(space_id)
  end subroutine

  subroutine h5screate_simple_f(rank, dims, space_id, hdferr, maxdims)
    integer(8) :: dims(*), space_id
    integer(8), optional :: maxdims(*)
    space_id = H5Screate_simple(rank, reverse_extents(rank, dims), reverse_extents(rank, dims, maxdims))
    hdferr = get_status(space_id)
  end subroutine

  subroutine h5sget_simple_extent_ndims_f(space_id, rank, hdferr)
    integer(8) :: space_id
    rank = H5Sget_simple_extent_ndims(space_id)
    hdferr = min(rank, 0)
  end subroutine

  ! `hdferr` receives the rank.
  subroutine h5sget_simple_extent_dims_f(space_id, dims, maxdims, hdferr)
    integer(8) :: space_id, dims(*), maxdims(*), extents(32), maximum_extents(32)
    hdferr = H5Sget_simple_extent_dims(space_id, extents, maximum_extents)
    dims(:hdferr) = reverse_extents(hdferr, extents)
    maxdims(:hdferr) = reverse_extents(hdferr, maximum_extents)
  end subroutine

  subroutine h5sselect_hyperslab_f(space_id, operator, start, count, hdferr, stride, block)
    integer(8) :: space_id, start(*), count(*)
    integer(8), optional :: stride(*), block(*)
    integer(8), parameter :: ones(32) = 1
    rank = H5Sget_simple_extent_ndims(space_id)
    hdferr = H5Sselect_hyperslab(space_id, operator, reverse_extents(rank, start), reverse_extents(rank, ones, stride), &
        reverse_extents(rank, count), reverse_extents(rank, ones, block))
  end subroutine

  subroutine h5tget_class_f(type_id, class, hdferr)
    integer(8) :: type_id
    class = H5Tget_class(type_id)
    hdferr = min(class, 0)
  end subroutine

  subroutine h5tset_size_f(type_id, size, hdferr)
    integer(8) :: type_id, size
    hdferr = H5Tset_size(type_id, size)
  end subroutine

  subroutine h5tset_strpad_f(type_id, strpad, hdferr)
    integer(8) :: type_id
    hdferr = H5Tset_strpad(type_id, strpad)
  end subroutine

  subroutine h5tequal_f(type1_id, type2_id, flag, hdferr)
    integer(8) :: type1_id, type2_id
    logical(4) :: flag
    answer = H5Tequal(type1_id, type2_id)
    flag = answer > 0
    hdferr = min(answer, 0)
  end subroutine

  subroutine h5tcreate_f(class, size, type_id, hdferr)
    integer(8) :: size, type_id
    type_id = H5Tcreate(class, size)
    hdferr = get_status(type_id)
  end subroutine

  subroutine h5tinsert_f(type_id, name, offset, field_id, hdferr)
    character(*), intent(in) :: name
    integer(8) :: type_id, offset, field_id
    hdferr = H5Tinsert(type_id, to_c_string(name), offset, field_id)
  end subroutine

  subroutine h5pset_chunk_f(prp_id, ndims, dims, hdferr)
    integer(8) :: prp_id, dims(*)
    hdferr = H5Pset_chunk(prp_id, ndims, reverse_extents(ndims, dims))
  end subroutine

  subroutine h5pset_deflate_f(prp_id, level, hdferr)
    integer(8) :: prp_id
    hdferr = H5Pset_deflate(prp_id, level)
  end subroutine
!repeat read write

  subroutine h5d$1_pointer(dset_id, mem_type_id, buf, hdferr, mem_space_id, file_space_id, xfer_prp)
    integer(8) :: dset_id, mem_type_id
    type(c_ptr) :: buf
    integer(8), optional :: mem_space_id, file_space_id, xfer_prp
    hdferr = H5D$1(dset_id, mem_type_id, get_id(mem_space_id), get_id(file_space_id), get_id(xfer_prp), buf)
  end subroutine

  subroutine h5d$1_array(dset_id, mem_type_id, buf, dims, hdferr, mem_space_id, file_space_id, xfer_prp)
    integer(8) :: dset_id, mem_type_id, dims(*)
    type(*), contiguous, target :: buf(..)
    integer(8), optional :: mem_space_id, file_space_id, xfer_prp
    call h5d$1_pointer(dset_id, mem_type_id, c_loc(buf), hdferr, mem_space_id, file_space_id, xfer_prp)
  end subroutine

  subroutine h5a$1_pointer(attr_id, memtype_id, buf, hdferr)
    integer(8) :: attr_id, memtype_id
    type(c_ptr) :: buf
    hdferr = H5A$1(attr_id, memtype_id, buf)
  end subroutine

  subroutine h5a$1_array(attr_id, memtype_id, buf, dims, hdferr)
    integer(8) :: attr_id, memtype_id, dims(*)
    type(*), contiguous, target :: buf(..)
    hdferr = H5A$1(attr_id, memtype_id, c_loc(buf))
  end subroutine
!end repeat
!repeat Fclose Gclose Dclose Aclose Sclose Tclose Pclose Sselect_none Sselect_all Pset_shuffle

  subroutine h5$1_f(id, hdferr)
    integer(8) :: id
    hdferr = H5$1(id)
  end subroutine
!end repeat
!repeat Dget_space Dget_type Aget_space Aget_type Sget_simple_extent_npoints Tcopy Tget_size Tget_precision Pcreate

  subroutine h5$1_f(id, answer, hdferr)
    integer(8) :: id, answer
    answer = H5$1(id)
    hdferr = get_status(answer)
  end subroutine
!end repeat
end module
