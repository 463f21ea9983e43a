//! Device code that calls into another file.

use crate::project::Project;

const LIBRARY: &str = "module library
  integer :: table(2)
contains
  subroutine plain
    table = 0
  end
  subroutine marked
    !$acc routine seq
  end
end
subroutine unmarked_definition
end
subroutine marked_definition
  !$acc routine seq
end
";

const MAIN: &str = "use library
interface
  subroutine unmarked_definition
    !$acc routine seq
  end
end interface
if (command_argument_count() > 0) then
  !$acc serial
  call plain
  call marked
  call unmarked_definition
  call marked_definition
  !$acc end serial
end if
end
";

#[test]
fn a_procedure_of_another_file_needs_a_directive_in_its_definition() {
    let project = Project::new(&[("library.f90", LIBRARY), ("main.f90", MAIN)]);
    project
        .run_shell("accsim run main.f90 library.f90 --report r.json")
        .assert_status(1)
        .assert_stderr_contains("calls `plain`, which has no `routine` directive")
        .assert_stderr_contains("calls `unmarked_definition`, whose definition has no `routine` directive");
    let report = project.read_json("r.json");
    let mut actual = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        actual.push((finding["kind"].as_str().unwrap(), finding["line"].as_u64().unwrap()));
    }
    assert_eq!(actual, [("missing-routine", 9), ("missing-routine", 11)]);
    project.run_shell("accsim run main.f90 library.f90 --allow missing-routine").assert_status(0);
}

const SHAPES: &str = "\
module shapes
  type :: shape
  contains
    procedure :: get_area
  end type
  type, extends(shape) :: square
  contains
    procedure :: get_area => get_square_area
    final :: print_finalization
  end type
contains
  integer function get_area(self)
    class(shape) :: self
    get_area = 0
  end function
  integer function get_square_area(self)
    class(square) :: self
    get_square_area = 4
  end function
  subroutine print_finalization(self)
    type(square) :: self
    print *, 'finalized'
  end subroutine
  subroutine never_called(value)
    !$acc update self(value)
    value = value * 123456
  end subroutine
end module
";

#[test]
fn a_run_parses_only_the_procedures_that_it_can_reach() {
    let main = "use shapes\nclass(shape), allocatable :: item\nallocate (square :: item)\n\
                print *, item%get_area()\ndeallocate (item)\nend\n";
    let unused_kernel = "subroutine unused\n!$acc serial\ncall external_routine\n!$acc end serial\nend\n\
                         subroutine external_routine\nend\n";
    let project = Project::new(&[("shapes.f90", SHAPES), ("main.f90", main), ("kernel.f90", unused_kernel)]);
    project.run_shell("accsim-fc -c shapes.f90 && accsim-fc shapes.o main.f90").assert_status(0);
    // The edit gives `never_called` a syntax error.
    assert_eq!(
        project.run_shell("sed 's/\"arith.mulf\"(/\"arith.mulf\"[/' a.out > edited; sh edited").expect_clean_stdout(),
        "4 finalized"
    );
    project.run_shell("ACCSIM_FLAGS=--no-optimize sh edited").assert_status(2);
    project.run_shell("ACCSIM_FLAGS='--coverage lcov' ./a.out").assert_status(0);
    assert!(project.read_file("lcov").contains("DA:25,0"));
    project.run_shell("accsim run a.out kernel.f90").assert_stderr_contains("kernel.f90:3:");
    project.run_shell("accsim run a.out shapes.o").assert_status(2).assert_stderr_contains("is defined");
}

#[test]
fn a_built_in_module_is_available_through_the_modules_of_earlier_steps() {
    let project = Project::new(&[
        ("inner.f90", "module inner_one\nuse openacc\nend\n"),
        ("outer.f90", "module outer_one\nuse inner_one\nend\n"),
        ("plain.f90", "use outer_one\nprint *, acc_async_sync\nend\n"),
        ("pasted.F90", "#define JOIN(a, b) a##b\nuse JOIN(outer, _one)\nprint *, acc_async_sync\nend\n"),
    ]);
    project
        .run_shell("for file in inner.f90 outer.f90 plain.f90 pasted.F90; do accsim-fc -c $file || exit; done")
        .assert_status(0);
}
