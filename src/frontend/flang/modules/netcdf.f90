! netCDF's Fortran 90 interface, over the library's Fortran 77 routines.
module netcdf
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_loc
  implicit integer(4) (a-z)
  private :: c_f_pointer, c_loc, max_rank, select_block

  integer(4), parameter :: nf90_byte = 1, nf90_char = 2, nf90_short = 3, nf90_int = 4, nf90_float = 5, nf90_double = 6
  integer(4), parameter :: nf90_ubyte = 7, nf90_ushort = 8, nf90_uint = 9, nf90_int64 = 10, nf90_uint64 = 11
  integer(4), parameter :: nf90_string = 12, nf90_int1 = 1, nf90_int2 = 3, nf90_int4 = 4
  integer(4), parameter :: nf90_real = 5, nf90_real4 = 5, nf90_real8 = 6
  character, parameter :: nf90_fill_char = achar(0)
  integer(1), parameter :: nf90_fill_byte = -127, nf90_fill_int1 = -127
  integer(2), parameter :: nf90_fill_short = -32767, nf90_fill_int2 = -32767
  integer(4), parameter :: nf90_fill_int = -2147483647
  real(4), parameter :: nf90_fill_float = 9.9692099683868690e36_4, nf90_fill_real = nf90_fill_float
  real(4), parameter :: nf90_fill_real4 = nf90_fill_float
  real(8), parameter :: nf90_fill_double = 9.9692099683868690e36_8, nf90_fill_real8 = nf90_fill_double
  integer(4), parameter :: nf90_nowrite = 0, nf90_write = 1, nf90_clobber = 0, nf90_noclobber = 4, nf90_diskless = 8
  integer(4), parameter :: nf90_64bit_data = 32, nf90_cdf5 = 32, nf90_classic_model = 256, nf90_64bit_offset = 512
  integer(4), parameter :: nf90_lock = 1024, nf90_share = 2048, nf90_netcdf4 = 4096, nf90_hdf5 = 4096
  integer(4), parameter :: nf90_mpiio = 8192, nf90_independent = 0, nf90_collective = 1
  integer(4), parameter :: nf90_fill = 0, nf90_nofill = 256, nf90_unlimited = 0, nf90_global = 0
  integer(4), parameter :: nf90_chunked = 0, nf90_contiguous = 1
  integer(4), parameter :: nf90_endian_native = 0, nf90_endian_little = 1, nf90_endian_big = 2
  integer(4), parameter :: nf90_format_classic = 1, nf90_format_64bit = 2, nf90_format_64bit_offset = 2
  integer(4), parameter :: nf90_format_netcdf4 = 3, nf90_format_netcdf4_classic = 4, nf90_format_64bit_data = 5
  integer(4), parameter :: nf90_max_dims = 1024, nf90_max_attrs = 8192, nf90_max_vars = 8192, nf90_max_name = 256
  integer(4), parameter :: nf90_max_var_dims = 1024
  integer(4), parameter :: nf90_noerr = 0, nf90_ebadid = -33, nf90_eexist = -35, nf90_einval = -36, nf90_eperm = -37
  integer(4), parameter :: nf90_enotindefine = -38, nf90_eindefine = -39, nf90_einvalcoords = -40, nf90_emaxdims = -41
  integer(4), parameter :: nf90_enameinuse = -42, nf90_enotatt = -43, nf90_emaxatts = -44, nf90_ebadtype = -45
  integer(4), parameter :: nf90_ebaddim = -46, nf90_eunlimpos = -47, nf90_emaxvars = -48, nf90_enotvar = -49
  integer(4), parameter :: nf90_eglobal = -50, nf90_enotnc = -51, nf90_ests = -52, nf90_emaxname = -53
  integer(4), parameter :: nf90_eunlimit = -54, nf90_enorecvars = -55, nf90_echar = -56, nf90_eedge = -57
  integer(4), parameter :: nf90_estride = -58, nf90_ebadname = -59, nf90_erange = -60, nf90_enomem = -61
  integer(4), parameter :: nf90_evarsize = -62, nf90_edimsize = -63, nf90_etrunc = -64, nf90_ehdferr = -101
  integer(4), parameter :: nf90_enotnc4 = -111, nf90_enopar = -114, nf90_enogrp = -125
  integer(4), parameter :: max_rank = 32

  interface nf90_def_var
    module procedure nf90_def_var_scalar, nf90_def_var_vector, nf90_def_var_array
  end interface
  interface nf90_put_var
    module procedure nf90_put_var_text
  end interface
  interface nf90_get_var
    module procedure nf90_get_var_text
  end interface
  interface nf90_put_att
    module procedure nf90_put_att_text
  end interface
  interface nf90_get_att
    module procedure nf90_get_att_text
  end interface
!repeat int1:integer(1):nf90_byte int2:integer(2):nf90_short int:integer(4):nf90_int int64:integer(8):nf90_int64 real:real(4):nf90_float double:real(8):nf90_double
  interface nf90_put_var
    module procedure nf90_put_var_$1
  end interface
  interface nf90_get_var
    module procedure nf90_get_var_$1
  end interface
  interface nf90_put_att
    module procedure nf90_put_att_$1
  end interface
  interface nf90_get_att
    module procedure nf90_get_att_$1
  end interface
  interface nf90_def_var_fill
    module procedure nf90_def_var_fill_$1
  end interface
!end repeat

contains

  character(80) function nf90_strerror(ncerr)
    character(80), external :: nf_strerror
    nf90_strerror = nf_strerror(ncerr)
  end function

  character(80) function nf90_inq_libvers()
    character(80), external :: nf_inq_libvers
    nf90_inq_libvers = nf_inq_libvers()
  end function

  ! The sizes of buffers and caches affect only the speed.
  function nf90_create(path, cmode, ncid, initialsize, chunksize, cache_size, cache_nelems, cache_preemption, comm, info)
    character(*), intent(in) :: path
    optional :: initialsize, chunksize, cache_size, cache_nelems, cache_preemption, comm, info
    if (present(comm)) then
      nf90_create = nf90_enopar
    else
      nf90_create = nf_create(path, cmode, ncid)
    end if
  end function

  function nf90_open(path, mode, ncid, chunksize, cache_size, cache_nelems, cache_preemption, comm, info)
    character(*), intent(in) :: path
    optional :: chunksize, cache_size, cache_nelems, comm, info
    real(4), optional :: cache_preemption
    if (present(comm)) then
      nf90_open = nf90_enopar
    else
      nf90_open = nf_open(path, mode, ncid)
    end if
  end function

  function nf90_close(ncid)
    nf90_close = nf_close(ncid)
  end function

  function nf90_enddef(ncid, h_minfree, v_align, v_minfree, r_align)
    optional :: h_minfree, v_align, v_minfree, r_align
    dimension :: sizes(4)
    sizes = [0, 4, 0, 4]
    if (present(h_minfree)) sizes(1) = h_minfree
    if (present(v_align)) sizes(2) = v_align
    if (present(v_minfree)) sizes(3) = v_minfree
    if (present(r_align)) sizes(4) = r_align
    nf90_enddef = nf__enddef(ncid, sizes(1), sizes(2), sizes(3), sizes(4))
  end function

  function nf90_redef(ncid)
    nf90_redef = nf_redef(ncid)
  end function

  function nf90_sync(ncid)
    nf90_sync = nf_sync(ncid)
  end function

  function nf90_abort(ncid)
    nf90_abort = nf_abort(ncid)
  end function

  function nf90_set_fill(ncid, fillmode, old_mode)
    nf90_set_fill = nf_set_fill(ncid, fillmode, old_mode)
  end function

  function nf90_inquire(ncid, ndimensions, nvariables, nattributes, unlimiteddimid, formatnum) result(status)
    optional :: ndimensions, nvariables, nattributes, unlimiteddimid, formatnum
    status = nf_inq(ncid, dimension_count, variable_count, attribute_count, unlimited_id)
    if (status /= nf90_noerr) return
    if (present(ndimensions)) ndimensions = dimension_count
    if (present(nvariables)) nvariables = variable_count
    if (present(nattributes)) nattributes = attribute_count
    if (present(unlimiteddimid)) unlimiteddimid = unlimited_id
    if (present(formatnum)) status = nf_inq_format(ncid, formatnum)
  end function

  function nf90_def_grp(parent_ncid, name, new_ncid)
    character(*), intent(in) :: name
    nf90_def_grp = nf_def_grp(parent_ncid, name, new_ncid)
  end function

  function nf90_inq_ncid(ncid, name, grp_ncid)
    character(*), intent(in) :: name
    nf90_inq_ncid = nf_inq_ncid(ncid, name, grp_ncid)
  end function

  function nf90_inq_grp_ncid(ncid, name, grpid)
    character(*), intent(in) :: name
    nf90_inq_grp_ncid = nf_inq_grp_ncid(ncid, name, grpid)
  end function

  function nf90_def_dim(ncid, name, len, dimid)
    character(*), intent(in) :: name
    nf90_def_dim = nf_def_dim(ncid, name, len, dimid)
  end function

  function nf90_inq_dimid(ncid, name, dimid)
    character(*), intent(in) :: name
    nf90_inq_dimid = nf_inq_dimid(ncid, name, dimid)
  end function

  function nf90_inquire_dimension(ncid, dimid, name, len) result(status)
    character(*), optional :: name
    optional :: len
    character(nf90_max_name) :: full_name
    status = nf_inq_dim(ncid, dimid, full_name, extent)
    if (status /= nf90_noerr) return
    if (present(name)) name = full_name
    if (present(len)) len = extent
  end function

  function nf90_rename_dim(ncid, dimid, name)
    character(*), intent(in) :: name
    nf90_rename_dim = nf_rename_dim(ncid, dimid, name)
  end function

  function nf90_def_var_scalar(ncid, name, xtype, varid)
    character(*), intent(in) :: name
    nf90_def_var_scalar = nf90_def_var_array(ncid, name, xtype, [integer(4) ::], varid)
  end function

  function nf90_def_var_vector(ncid, name, xtype, dimids, varid, contiguous, chunksizes, deflate_level, shuffle, &
      fletcher32, endianness) result(status)
    character(*), intent(in) :: name
    logical(4), optional :: contiguous, shuffle, fletcher32
    optional :: chunksizes, deflate_level, endianness
    allocatable :: sizes(:)
    if (present(chunksizes)) sizes = [chunksizes]
    status = nf90_def_var_array(ncid, name, xtype, [dimids], varid, contiguous, sizes, deflate_level, shuffle, &
        fletcher32, endianness)
  end function

  function nf90_def_var_array(ncid, name, xtype, dimids, varid, contiguous, chunksizes, deflate_level, shuffle, &
      fletcher32, endianness) result(status)
    character(*), intent(in) :: name
    dimension :: dimids(:), chunksizes(:)
    logical(4), optional :: contiguous, shuffle, fletcher32
    optional :: chunksizes, deflate_level, endianness
    status = nf_def_var(ncid, name, xtype, size(dimids), [dimids], varid)
    if (status == nf90_noerr .and. present(chunksizes)) then
      status = nf_def_var_chunking(ncid, varid, nf90_chunked, [chunksizes])
    end if
    if (status == nf90_noerr .and. present(contiguous)) then
      if (contiguous) status = nf_def_var_chunking(ncid, varid, nf90_contiguous, [(1, index = 1, max_rank)])
    end if
    level = 0
    if (present(deflate_level)) level = deflate_level
    shuffle_flag = 0
    if (present(shuffle)) shuffle_flag = merge(1, 0, shuffle)
    if (status == nf90_noerr .and. level + shuffle_flag > 0) then
      status = nf_def_var_deflate(ncid, varid, shuffle_flag, min(level, 1), level)
    end if
    if (status == nf90_noerr .and. present(fletcher32)) then
      if (fletcher32) status = nf_def_var_fletcher32(ncid, varid, 1)
    end if
    if (status == nf90_noerr .and. present(endianness)) status = nf_def_var_endian(ncid, varid, endianness)
  end function

  function nf90_def_var_deflate(ncid, varid, shuffle, deflate, deflate_level)
    nf90_def_var_deflate = nf_def_var_deflate(ncid, varid, shuffle, deflate, deflate_level)
  end function

  function nf90_def_var_chunking(ncid, varid, contiguous, chunksizes)
    dimension :: chunksizes(:)
    nf90_def_var_chunking = nf_def_var_chunking(ncid, varid, contiguous, [chunksizes])
  end function

  function nf90_inq_varid(ncid, name, varid)
    character(*), intent(in) :: name
    nf90_inq_varid = nf_inq_varid(ncid, name, varid)
  end function

  function nf90_inquire_variable(ncid, varid, name, xtype, ndims, dimids, natts) result(status)
    character(*), optional :: name
    optional :: xtype, ndims, dimids, natts
    dimension :: dimids(:), ids(max_rank)
    character(nf90_max_name) :: full_name
    status = nf_inq_var(ncid, varid, full_name, file_type, dimension_count, ids, attribute_count)
    if (status /= nf90_noerr) return
    if (present(name)) name = full_name
    if (present(xtype)) xtype = file_type
    if (present(ndims)) ndims = dimension_count
    if (present(natts)) natts = attribute_count
    if (.not. present(dimids)) return
    if (size(dimids) < dimension_count) then
      status = nf90_einval
    else
      dimids(:dimension_count) = ids(:dimension_count)
    end if
  end function

  function nf90_rename_var(ncid, varid, newname)
    character(*), intent(in) :: newname
    nf90_rename_var = nf_rename_var(ncid, varid, newname)
  end function

  function nf90_inquire_attribute(ncid, varid, name, xtype, len, attnum) result(status)
    character(*), intent(in) :: name
    optional :: xtype, len, attnum
    status = nf_inq_att(ncid, varid, name, file_type, value_count)
    if (status /= nf90_noerr) return
    if (present(xtype)) xtype = file_type
    if (present(len)) len = value_count
    if (present(attnum)) status = nf_inq_attid(ncid, varid, name, attnum)
  end function

  function nf90_inq_attname(ncid, varid, attnum, name)
    character(*) :: name
    nf90_inq_attname = nf_inq_attname(ncid, varid, attnum, name)
  end function

  function nf90_rename_att(ncid, varid, curname, newname)
    character(*), intent(in) :: curname, newname
    nf90_rename_att = nf_rename_att(ncid, varid, curname, newname)
  end function

  function nf90_del_att(ncid, varid, name)
    character(*), intent(in) :: name
    nf90_del_att = nf_del_att(ncid, varid, name)
  end function

  function nf90_copy_att(ncid_in, varid_in, name, ncid_out, varid_out)
    character(*), intent(in) :: name
    nf90_copy_att = nf_copy_att(ncid_in, varid_in, name, ncid_out, varid_out)
  end function

  ! The columns of the result are the start, the count, the stride and the map.
  function select_block(extents, start, count, stride, map) result(block)
    dimension :: extents(:), start(:), count(:), stride(:), map(:), block(max_rank, 4)
    optional :: start, count, stride, map
    block = 1
    block(:size(extents), 2) = extents
    if (present(start)) block(:size(start), 1) = start
    if (present(count)) block(:size(count), 2) = count
    if (present(stride)) block(:size(stride), 3) = stride
    if (present(map)) block(:size(map), 4) = map
  end function

  function nf90_put_att_text(ncid, varid, name, values)
    character(*), intent(in) :: name, values
    nf90_put_att_text = nf_put_att_text(ncid, varid, name, len_trim(values), values)
  end function

  function nf90_get_att_text(ncid, varid, name, values)
    character(*) :: name, values
    nf90_get_att_text = nf_get_att_text(ncid, varid, name, values)
  end function

  function nf90_put_var_text(ncid, varid, values, start, count, stride)
    character(*), intent(in), contiguous, target :: values(..)
    optional :: start, count, stride
    dimension :: start(:), count(:), stride(:), block(max_rank, 4)
    character(len(values) * size(values)), pointer :: text
    call c_f_pointer(c_loc(values), text)
    block = select_block([len(values), shape(values)], start, count, stride)
    nf90_put_var_text = nf_put_vars_text(ncid, varid, block(:, 1), block(:, 2), block(:, 3), text)
  end function

  function nf90_get_var_text(ncid, varid, values, start, count, stride)
    character(*), contiguous, target :: values(..)
    optional :: start, count, stride
    dimension :: start(:), count(:), stride(:), block(max_rank, 4)
    character(len(values) * size(values)), pointer :: text
    call c_f_pointer(c_loc(values), text)
    block = select_block([len(values), shape(values)], start, count, stride)
    nf90_get_var_text = nf_get_vars_text(ncid, varid, block(:, 1), block(:, 2), block(:, 3), text)
  end function
!repeat int1:integer(1):nf90_byte int2:integer(2):nf90_short int:integer(4):nf90_int int64:integer(8):nf90_int64 real:real(4):nf90_float double:real(8):nf90_double

  function nf90_put_var_$1(ncid, varid, values, start, count, stride, map) result(status)
    $2, intent(in), contiguous, target :: values(..)
    optional :: start, count, stride, map
    dimension :: start(:), count(:), stride(:), map(:), block(max_rank, 4)
    $2, contiguous, pointer :: elements(:)
    call c_f_pointer(c_loc(values), elements, [size(values, kind=8)])
    block = select_block(shape(values), start, count, stride, map)
    if (present(map)) then
      status = nf_put_varm_$1(ncid, varid, block(:, 1), block(:, 2), block(:, 3), block(:, 4), elements)
    else
      status = nf_put_vars_$1(ncid, varid, block(:, 1), block(:, 2), block(:, 3), elements)
    end if
  end function

  function nf90_get_var_$1(ncid, varid, values, start, count, stride, map) result(status)
    $2, contiguous, target :: values(..)
    optional :: start, count, stride, map
    dimension :: start(:), count(:), stride(:), map(:), block(max_rank, 4)
    $2, contiguous, pointer :: elements(:)
    call c_f_pointer(c_loc(values), elements, [size(values, kind=8)])
    block = select_block(shape(values), start, count, stride, map)
    if (present(map)) then
      status = nf_get_varm_$1(ncid, varid, block(:, 1), block(:, 2), block(:, 3), block(:, 4), elements)
    else
      status = nf_get_vars_$1(ncid, varid, block(:, 1), block(:, 2), block(:, 3), elements)
    end if
  end function

  function nf90_put_att_$1(ncid, varid, name, values) result(status)
    character(*), intent(in) :: name
    $2, intent(in), contiguous, target :: values(..)
    $2, contiguous, pointer :: elements(:)
    call c_f_pointer(c_loc(values), elements, [size(values)])
    status = nf_put_att_$1(ncid, varid, name, $3, size(values), elements)
  end function

  function nf90_get_att_$1(ncid, varid, name, values) result(status)
    character(*), intent(in) :: name
    $2, contiguous, target :: values(..)
    $2, contiguous, pointer :: elements(:)
    call c_f_pointer(c_loc(values), elements, [size(values)])
    status = nf_get_att_$1(ncid, varid, name, elements)
  end function

  function nf90_def_var_fill_$1(ncid, varid, no_fill, fill) result(status)
    $2, intent(in), target :: fill
    integer(1), contiguous, pointer :: bytes(:)
    call c_f_pointer(c_loc(fill), bytes, [storage_size(fill) / 8])
    status = nf_def_var_fill(ncid, varid, no_fill, bytes)
  end function
!end repeat
end module
