! HDF5's dimension scales, over the C routines of its high-level library.
module h5ds
  use, intrinsic :: iso_c_binding, only: c_char, c_null_char, c_ptr
  implicit integer(4) (a-z)
  private :: c_char, c_null_char, c_ptr, convert_dimension
!c H5DSset_scale ils, H5DSis_scale il, H5DSattach_scale illi, H5DSdetach_scale illi, H5DSset_label ilis
!c H5Dget_space ll, H5Sget_simple_extent_ndims il, H5Sclose il

contains

  ! C counts the dimensions of `dataset` from 0, in reverse order.
  function convert_dimension(dataset, index)
    integer(8) :: dataset, space
    space = H5Dget_space(dataset)
    convert_dimension = H5Sget_simple_extent_ndims(space) - index
    status = H5Sclose(space)
  end function

  subroutine h5dsset_scale_f(dsid, errcode, dimname)
    integer(8) :: dsid
    character(*), intent(in), optional :: dimname
    if (present(dimname)) then
      errcode = H5DSset_scale(dsid, trim(dimname) // c_null_char)
    else
      errcode = H5DSset_scale(dsid, c_null_char)
    end if
  end subroutine

  subroutine h5dsis_scale_f(did, is_scale, errcode)
    integer(8) :: did
    logical(4) :: is_scale
    answer = H5DSis_scale(did)
    is_scale = answer > 0
    errcode = min(answer, 0)
  end subroutine

  subroutine h5dsset_label_f(did, idx, label, errcode)
    integer(8) :: did
    character(*), intent(in) :: label
    errcode = H5DSset_label(did, convert_dimension(did, idx), trim(label) // c_null_char)
  end subroutine
!repeat attach detach

  subroutine h5ds$1_scale_f(did, dsid, idx, errcode)
    integer(8) :: did, dsid
    errcode = H5DS$1_scale(did, dsid, convert_dimension(did, idx))
  end subroutine
!end repeat
end module
