//! Findings in the Fortran runtime and MPI. A line that has a finding ends with `!! KIND`.

use std::path::Path;

use accsim::{LoadOptions, Options, Outcome, Program, Report};

use crate::project::Project;

fn run_file(path: &Path) -> (Report, String) {
    let program = Program::load(&[path.to_owned()], &LoadOptions::default()).unwrap();
    let (report, stdout) = program.run(&Options::default());
    (report, String::from_utf8_lossy(&stdout).into_owned())
}

fn run_source(body: &str) -> (Report, String) {
    run_file(&Project::new(&[("test.f90", &format!("{body}\nend\n"))]).get_path("test.f90"))
}

/// Returns the program's output.
#[track_caller]
fn assert_annotated_findings(body: &str) -> String {
    let (report, stdout) = run_source(body);
    assert_eq!(report.error, None);
    let annotated =
        (1..).zip(body.lines()).filter_map(|(line, text)| Some((line, text.split_once("!! ")?.1.to_owned())));
    let mut actual = Vec::new();
    for finding in &report.findings {
        let related = finding.related.iter().map(|related| &related.position);
        for position in [&finding.position].into_iter().chain(related) {
            actual.push((position.as_ref().unwrap().line, finding.kind.unwrap().to_string()));
        }
    }
    actual.sort_by_key(|&(line, _)| line);
    assert_eq!(actual, annotated.collect::<Vec<_>>(), "{:#?}", report.findings);
    stdout
}

/// Each statement, after the declarations, stops the run with a message that contains the given text.
#[track_caller]
fn assert_program_errors(declarations: &str, cases: &[(&str, &str)]) {
    for (statement, expected) in cases {
        let (report, _) = run_source(&format!("{declarations}\n{statement}"));
        let [finding] = &report.findings[..] else { panic!("{statement}: {report:#?}") };
        assert_eq!((report.outcome, finding.kind.unwrap().to_string()), (Outcome::Stopped, "program-error".into()));
        assert!(finding.message.contains(expected), "{statement}: {}", finding.message);
    }
}

#[test]
fn routines_report_stale_data() {
    assert_annotated_findings(
        "real :: a(4, 4), b(4, 4)
         character(80) :: line
         a = 0
         !$acc data copyin(a)
         !$acc kernels
         a(2, 3) = 1
         !$acc end kernels
         print *, a(1, :), sum(a(:, 2)), maxval(a, mask=reshape([(i < 9, i = 1, 16)], [4, 4]))
         print *, a                      !! stale-host
         write (line, *) a(2, 3:)        !! stale-host
         print *, sum(a, dim=2)          !! stale-host
         print *, maxloc(a)              !! stale-host
         b = matmul(a, a)                !! stale-host
         b = cshift(a, 1)                !! stale-host
         !$acc end data",
    );
}

#[test]
fn copies_propagate_uninitialized_state() {
    assert_annotated_findings(
        "real :: a(4), b(2, 2), c(4)
         real, allocatable :: d(:)
         a(:3) = 1
         b = reshape(a, [2, 2])
         c = transfer(transpose(b), c)
         d = eoshift(pack(c, .true.), 1)
         print *, d(:2), d(4), sum(c, [.true., .true., .true., .false.])
         print *, d(3:3)  !! uninitialized
         print *, sum(d)  !! uninitialized",
    );
}

#[test]
fn padding_and_unused_parts_are_not_read() {
    let output = assert_annotated_findings(
        "type padded
           character :: c
           real(8) :: x
           integer, allocatable :: unused(:)
           integer :: unset
         end type
         type(padded) :: a(2), b(2)
         character(20) :: layout, records(2)
         a%c = 'c'
         a%x = 2
         b = a(2)
         layout(:8) = '(a,f3.0)'
         records(1) = '7'
         read (records, *) n
         print layout, b(1)%c, b(1)%x*n",
    );
    assert_eq!(output, "c14.\n");
}

#[test]
fn a_contiguous_copy_of_an_argument_is_not_a_use() {
    assert_annotated_findings(
        "real :: a(6)
         a = 0
         !$acc data copyin(a)
         !$acc kernels
         a(3) = 1
         !$acc end kernels
         call show(a(::2))
         !$acc end data
         contains
         subroutine show(x)
           real :: x(3)
           print *, x(1)
           print *, x(2) !! stale-host
         end",
    );
}

#[test]
fn routines_use_device_memory_in_a_kernel() {
    let output = assert_annotated_findings(
        "type point
           real :: x(2) = 3
         end type
         type(point) :: p(3), q
         real :: a(4, 3), total(3)
         !$acc parallel loop create(a, p) private(q) copyout(total)
         do i = 1, 3
           a(:, i) = i
           q = point()
           p(i) = q
           total(i) = sum(a(:, i)) + maxval(p(i)%x)
         end do
         print *, total",
    );
    assert_eq!(output, " 7. 11. 15.\n");
}

#[test]
fn a_private_copy_of_an_outer_loop_variable_has_its_value() {
    let output = assert_annotated_findings(
        "integer :: a(2, 2), b(2)
         !$acc parallel loop
         do k = 1, 2
           !$acc loop private(j, k) !! nonportable
           do j = 1, 2
             a(j, k) = 10*k + j
           end do
         end do
         !$acc parallel loop num_gangs(1)
         do k = 1, 1
           !$acc loop private(k)
           do j = 1, 2
             b(j) = j
           end do
         end do
         print *, a, b",
    );
    assert_eq!(output, " 11 12 21 22 1 2\n");
}

#[test]
fn a_function_result_can_take_its_size_from_the_arguments() {
    assert_annotated_findings(
        "real :: a(3, 2), b(3)
         !$acc parallel loop copyout(a)
         do k = 1, 2
           a(:, k) = ramp(3, 3)
         end do
         b = ramp(3, 2)
         if (sum(a) /= 12 .or. b(2) /= 2) error stop
         print *, b !! uninitialized
         contains
         function ramp(n, set)
           !$acc routine seq
           real :: ramp(n)
           integer :: set, m
           do m = 1, set
             ramp(m) = m
           end do
         end",
    );
}

#[test]
fn a_value_can_be_a_component_of_its_variable() {
    let output = assert_annotated_findings(
        "type node
           integer :: value
           type(node), allocatable :: next
         end type
         type(node), allocatable :: list
         list = node(1, node(2, node(3)))
         list = list%next
         print *, list%value, list%next%value, allocated(list%next%next)",
    );
    assert_eq!(output, " 2 3 F\n");
}

#[test]
fn allocation_failure_sets_stat() {
    let output = assert_annotated_findings(
        "real, allocatable :: a(:, :)
         real, pointer :: p(:)
         character(30) :: message
         allocate (a(2_8**40, 2_8**40), stat=i, errmsg=message)
         allocate (p(2_8**50), stat=j)
         print *, i > 0, j > 0, allocated(a), trim(message)",
    );
    assert_eq!(output, " T T F Memory allocation failed\n");
}

#[test]
fn runtime_violations_are_program_errors() {
    assert_program_errors(
        "real, allocatable :: a(:)\nreal, target :: b(3) = 0\nreal, pointer :: p(:)\ncharacter(4) :: s = '(q)'\nn = 2",
        &[
            ("print s, 1", "Unknown 'Q' edit descriptor"),
            ("read (s, *) n", "READ on an internal file failed"),
            ("read *, n", "End of file"),
            ("open (8, file='no/such/file', status='old')", "OPEN of 'no/such/file' failed"),
            ("deallocate (p)", "not allocated"),
            ("allocate (a(1)); allocate (a, source=b)", "already allocated"),
            ("p => b; deallocate (p)", "not the whole of an allocation"),
            ("print *, sum(spread(b, n + 1, 2))", "DIM=3"),
            ("print *, dot_product(b, b(:n))", "shape"),
            ("print *, reshape(b, [n, n])", "SHAPE= requires 4 elements, but SOURCE= has 3"),
        ],
    );
}

#[test]
fn unknown_ieee_flags_and_rounding_modes_are_unsupported() {
    for statement in
        ["x = 2\nx = exp(x)\ncall ieee_get_flag(ieee_inexact, flag)", "call ieee_set_rounding_mode(ieee_up)"]
    {
        let (report, _) = run_source(&format!("use ieee_arithmetic\nlogical :: flag\n{statement}"));
        assert_eq!(report.outcome, Outcome::Unsupported, "{statement}");
    }
}

/// flang's own ACCESS crashes, so the expected values are gfortran's.
#[test]
fn extensions_report_on_the_process() {
    let source = "integer access\ncharacter(4) name\ncall getlog(name)\n\
                  print *, name, access('a.f90 ', 'rw'), access('a.f90', 'x'), access('a.f90', 'q'), access('b', ' ')\n\
                  call perror('last')\ncall inner\ncontains\nsubroutine inner\ncall backtrace\nend\nend\n";
    let project = crate::project::Project::new(&[("a.f90", source)]);
    let output =
        project.run_shell("LOGNAME=user accsim run a.f90 2>&1 | sed 's,/.*/,,' | head -4").expect_clean_stdout();
    assert_eq!(output, "user 0 13 22 2 last: No such file or directory #0 inner at a.f90:9 #1 main at a.f90:6");
}

#[test]
fn stop_sets_the_exit_status() {
    for (statement, status) in [("stop 7", 7), ("stop 'text'", 0), ("error stop", 1), ("call exit(9)", 9)] {
        let (report, stdout) = run_source(&format!("write (*, '(a)', advance='no') 'last'\n{statement}"));
        assert_eq!((report.outcome, report.exit_code, stdout.as_str()), (Outcome::Exited, status, "last"));
    }
}

#[test]
fn a_halo_exchange_needs_its_updates_and_waits() {
    assert_annotated_findings(
        "use mpi
         real :: edge(4), halo(4), sums(4)
         integer :: status(MPI_STATUS_SIZE)
         call MPI_Init(i)
         edge = 1
         halo = 0
         !$acc data copyin(edge, halo)
         !$acc kernels
         edge = 2
         !$acc end kernels
         call MPI_Sendrecv(edge, 4, MPI_REAL, 0, 0, halo, 4, MPI_REAL, 0, 0, MPI_COMM_WORLD, status, i) !! stale-host
         !$acc kernels
         edge = halo + 2 !! stale-device
         !$acc end kernels
         !$acc kernels async(1)
         edge = 5
         !$acc end kernels
         !$acc host_data use_device(edge)
         call MPI_Allreduce(edge, sums, 4, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, i) !! async-race
         !$acc end host_data
         !$acc wait
         !$acc end data",
    );
}

#[test]
fn misuse_of_mpi_is_a_program_error() {
    assert_program_errors(
        "use mpi_f08\ninteger :: a(2) = 0\ncall MPI_Init()",
        &[
            ("call MPI_Bsend(a, 2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)", "exceeds the 0 free bytes"),
            ("call MPI_Rsend(a, 2, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)", "before its receive was posted"),
            ("call MPI_Allreduce(a, a, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)", "pass MPI_IN_PLACE"),
            ("call MPI_Send(a, 2, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)", "dest=1"),
            (
                "call MPI_Gather(a, 2, MPI_INTEGER, n, 1, MPI_INTEGER, 0, MPI_COMM_WORLD)",
                "8 bytes exceeds the receive buffer of 4 bytes",
            ),
            ("call MPI_Finalize(); call MPI_Barrier(MPI_COMM_WORLD)", "after MPI_Finalize"),
        ],
    );
}

#[test]
fn calls_through_implicit_interfaces_are_checked() {
    assert_program_errors(
        "include 'mpif.h'\ncall MPI_Init(i)",
        &[
            (
                "call MPI_Comm_rank(MPI_COMM_WORLD, n)",
                "`mpi_comm_rank` expects 3 arguments (comm, rank, ierror), but the call passes 2 (scalar, scalar)",
            ),
            ("call MPI_Finalize(i, n)", "`mpi_finalize` expects 1 argument (ierror), but the call passes 2"),
            ("call MPI_Get_processor_name(n, n, i)", "but the call passes 3 (scalar, scalar, scalar)"),
            (
                "call acc_wait_async(1)",
                "`acc_wait_async` expects 2 arguments (integer, integer), but the call passes 1",
            ),
            ("call acc_copyin_async(i)", "expects 2 to 3 arguments (any, integer, [integer]), but the call passes 1"),
        ],
    );
}

#[test]
fn declarations_that_mismatch_the_signature_are_program_errors() {
    let cases = [
        ("hypot", "(f64) -> f64", "%x", "`hypot` expects 2 arguments (real, real), but the call passes 1 (scalar)"),
        ("cabs", "(f64) -> f64", "%x", "`cabs` expects 1 argument (complex), but the call passes 1 (scalar)"),
        ("_FortranAFraction8", "(f64, f64) -> f64", "%x, %x", "expects 1 argument (real), but the call passes 2"),
        ("printF64", "(f64) -> f64", "%x", "`printF64` returns nothing, but the call expects a result (scalar)"),
    ];
    for (name, signature, arguments, expected) in cases {
        // The loop is long enough to be batched, and a batch must not skip the check.
        let source = format!(
            "func.func private @{name}{signature}
             func.func @main() {{
               %x = arith.constant 1.0 : f64
               %zero = arith.constant 0 : index
               %one = arith.constant 1 : index
               %count = arith.constant 1000 : index
               scf.for %i = %zero to %count step %one {{
                 %result = func.call @{name}({arguments}) : {signature}
               }}
               return
             }}"
        );
        let (report, _) = run_file(&Project::new(&[("test.mlir", &source)]).get_path("test.mlir"));
        let messages: Vec<_> = report.findings.iter().map(|finding| &finding.message).collect();
        assert!(matches!(messages[..], [message] if message.contains(expected)), "{report:#?}");
    }
}

#[test]
fn fdate_function_fills_its_result() {
    let output = assert_annotated_findings(
        "character(26) :: text
         character(26), external :: fdate
         text = fdate()
         print '(i0, 2a)', len_trim(text), text(14:14), text(17:17)",
    );
    assert_eq!(output, "24::\n");
}
