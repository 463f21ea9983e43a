! The modules `netcdf`, `hdf5` and `h5ds` give the results of the originals.
! flags: -lnetcdff -lhdf5_serialhl_fortran -lhdf5_serial_fortran -I/usr/include -I/usr/include/hdf5/serial
module printing
contains
  subroutine show(values)
    integer, intent(in) :: values(:)
    print '(*(i0,1x))', values
  end subroutine
end module

call use_netcdf()
call use_hdf5()
end

subroutine use_netcdf()
  use netcdf
  use printing
  implicit none
  integer :: file, x, time, text, field, names, count, rank, ids(4), sizes(2), i
  integer(2) :: shorts(3,4), window(2,2)
  integer(8) :: large
  real :: limits(2)
  character(5) :: labels(3)
  character(12) :: name
  shorts = reshape([(int(i*i, 2), i = 1, 12)], [3, 4])
  print '(a)', trim(nf90_strerror(nf90_open('missing.nc', nf90_nowrite, file)))
  call show([nf90_create('a.nc', nf90_netcdf4, file)])
  call show([nf90_def_dim(file, 'x', 3, x), nf90_def_dim(file, 'time', nf90_unlimited, time), nf90_def_dim(file, 'n', 5, text)])
  call show([nf90_def_var(file, 'field', nf90_double, [x, time], field, chunksizes=[3, 1], deflate_level=2)])
  call show([nf90_def_var(file, 'names', nf90_char, [text, x], names), nf90_def_var(file, 'count', nf90_int64, count)])
  call show([nf90_def_var_fill(file, field, 0, -1d0), nf90_put_att(file, field, 'range', [1.5, 2.5])])
  call show([nf90_put_att(file, nf90_global, 'title', 'run 1  ')])
  call show([nf90_enddef(file)])
  call show([nf90_put_var(file, field, shorts(:, 1:4:3), start=[1, 2]), nf90_put_var(file, count, 5000000000_8)])
  call show([nf90_put_var(file, names, ['one  ', 'two  ', 'three'])])
  call show([nf90_get_var(file, field, window, stride=[2, 2]), nf90_get_var(file, names, labels), nf90_get_var(file, count, large)])
  call show([nf90_get_var(file, field, shorts, count=[3, 3], map=[3, 1])])
  call show([nf90_get_att(file, field, 'range', limits), nf90_get_att(file, nf90_global, 'title', name)])
  call show([integer :: window, shorts, nint(10*limits), large/1000])
  print '(*(a,"|"))', labels, name
  call show([nf90_inquire_variable(file, field, name, ndims=rank, dimids=ids), nf90_inquire_dimension(file, time, len=sizes(1))])
  call show([nf90_inquire_attribute(file, nf90_global, 'title', len=sizes(2)), nf90_inq_varid(file, 'none', i)])
  print '(a,*(1x,i0))', name, rank, ids(:2), sizes
  call show([nf90_close(file), nf90_enotvar, nf90_64bit_offset, nf90_share, nf90_classic_model, nf90_erange, nf90_nofill])
end subroutine

subroutine use_hdf5()
  use hdf5
  use h5ds
  use printing
  use, intrinsic :: iso_c_binding
  implicit none
  integer(hid_t) :: file, group, space, line, dataset, scale, attribute, list, file_type
  integer(hsize_t) :: extents(2), limits(2)
  integer(size_t) :: precision
  integer :: status, i, member_count, member_type
  real, target :: values(3,4), row(4)
  character(9) :: name
  logical :: flags(2)
  values = reshape([(i*i, i = 1, 12)], [3, 4])
  extents = shape(values)
  call h5open_f(status)
  call h5fcreate_f('a.h5  ', h5f_acc_trunc_f, file, status)
  call h5gcreate_f(file, 'g', group, status)
  call h5screate_simple_f(2, extents, space, status, [3_hsize_t, h5s_unlimited_f])
  call h5screate_simple_f(1, extents(2:), line, status)
  call h5pcreate_f(h5p_dataset_create_f, list, status)
  call h5pset_chunk_f(list, 2, [3_hsize_t, 2_hsize_t], status)
  call h5dcreate_f(group, 'values', h5t_native_double, space, dataset, status, list)
  call h5dwrite_f(dataset, h5t_native_real, values, extents, status)
  call h5sselect_hyperslab_f(space, h5s_select_set_f, [1_hsize_t, 0_hsize_t], [1_hsize_t, 4_hsize_t], status)
  block
    type(c_ptr) :: pointer
    pointer = c_loc(row)
    call h5dread_f(dataset, h5t_native_real, pointer, status, line, space)
  end block
  call h5dcreate_f(group, 'axis', h5t_native_real, line, scale, status)
  call h5dsset_scale_f(scale, status, 'y')
  call h5dsattach_scale_f(dataset, scale, 2, status)
  call h5dsis_scale_f(scale, flags(1), status)
  call h5lexists_f(group, 'none', flags(2), status)
  call h5gn_members_f(file, 'g', member_count, status)
  call h5gget_obj_info_idx_f(file, 'g', 1, name, member_type, status)
  call h5screate_f(h5s_scalar_f, space, status)
  call h5acreate_f(dataset, 'stamp', h5t_std_i64le, space, attribute, status)
  call h5awrite_f(attribute, h5t_native_integer, 77, extents, status)
  call h5aread_f(attribute, h5t_native_integer, i, extents, status)
  call h5dget_type_f(dataset, file_type, status)
  call h5tget_precision_f(file_type, precision, status)
  call h5dset_extent_f(dataset, [3_hsize_t, 6_hsize_t], status)
  call h5dget_space_f(dataset, space, status)
  call h5sget_simple_extent_dims_f(space, extents, limits, status)
  call show([integer :: status, nint(row), member_count, member_type - h5g_dataset_f, i, precision, extents, limits])
  print '(a,2l2)', name, flags
  call h5fclose_f(file, status)
  call h5close_f(status)
end subroutine
