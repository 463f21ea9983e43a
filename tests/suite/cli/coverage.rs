//! `--coverage`.

use crate::project::Project;

/// Each directive that has a counter ends with its expected number of executions.
const PROGRAM: &str = "module m
  integer :: table(4)
  !$acc declare create(table) ! 1
contains
  subroutine unreached(a)
    integer :: a(4)
    !$acc declare present(a) ! 0
    !$acc kernels ! 0
    a = 0
    !$acc end kernels
  end subroutine
  subroutine clear(x, y)
    !$acc routine seq
    integer :: x, y
    x = 0
  end subroutine
  subroutine send(a, b)
    integer :: a(4), b
    !$acc declare present(a) copyin(b) ! 3
    !$acc update device(a) ! 3
  end subroutine
end module
use m
integer :: a(4) = 0, total = 0, i, j, k
!$acc data & ! 1
!$acc   copy(a, total)
do k = 1, 3
  call send(a, k)
  !$acc wait if(k == 2) ! 1
end do
!$acc update self(a) if(.false.) ! 0
!$acc parallel loop gang private(k) ! 1
do i = 1, 100
  !$acc loop seq ! 100
  do j = 1, 4
    if (j == 3) exit
  end do
  do j = 1, 4
    if (j == 3) exit
  end do
  do j = 1, 2
    !$acc atomic update ! 200
    total = total + 1
  end do
  !$acc loop vector private(k) ! 100
  do j = 1, 2
    !$acc atomic capture ! 200
    k = total
    total = total + 1
    !$acc end atomic
  end do
  if (i > 100) then
    !$acc loop seq ! 0
    do j = 1, 2
      call clear(k, j)
    end do
  end if
end do
!$acc end data
print *, total
end
";

fn format_expected_record(file: &str) -> String {
    let mut counts = Vec::new();
    for (text, line) in PROGRAM.lines().zip(1..) {
        counts.extend(text.split_once(" ! ").map(|(_, count)| format!("DA:{line},{count}\n")));
    }
    let hit_count = counts.iter().filter(|entry| !entry.ends_with(",0\n")).count();
    format!("TN:\nSF:{file}\n{}LF:{}\nLH:{hit_count}\nend_of_record\n", counts.concat(), counts.len())
}

#[test]
fn coverage_counts_every_directive_in_all_modes() {
    let project = Project::new(&[("a.f90", PROGRAM)]);
    for flags in ["", "--no-optimize"] {
        assert_eq!(
            project.run_shell(&format!("accsim run a.f90 --coverage a.info {flags}")).expect_clean_stdout(),
            "400"
        );
        assert_eq!(project.read_file("a.info"), format_expected_record("a.f90"), "{flags}");
    }
    project.write_file("b.mlir", "func.func @main() {\n  acc.wait\n  return\n}\n");
    project.run_shell("accsim test a.f90 b.mlir --coverage all.info").assert_status(0);
    let expected = format_expected_record("a.f90") + "TN:\nSF:b.mlir\nDA:2,1\nLF:1\nLH:1\nend_of_record\n";
    assert_eq!(project.read_file("all.info"), expected);
}
