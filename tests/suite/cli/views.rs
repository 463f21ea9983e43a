//! `--trace`, `--stats` and `--timeline`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use super::STALE_HOST_PROGRAM;
use crate::project::{CommandResult, Project, assert_snapshot};

#[test]
fn trace_matches_snapshot() {
    let program = "\
use openacc
type grid
  real, allocatable :: u(:)
end type
type(grid) :: g
real :: a(10) = 1
allocate(g%u(4), source=0.0)
call acc_copyin(a)
!$acc enter data copyin(g%u)
!$acc data copyin(g) copy(g%u, a(2:5))
!$acc serial async(1)
g%u(1) = a(2)
!$acc end serial
!$acc update self(g%u(1:1)) async(1)
!$acc wait
!$acc end data
!$acc exit data delete(a, g%u)
!$acc exit data delete(a)
end
";
    assert_snapshot(
        "trace.stderr",
        &Project::new(&[("a.f90", program)]).run_shell("accsim run a.f90 --trace").assert_status(0).stderr,
    );
}

/// `a` is 4 KiB, and goes both ways ten times. The kernel reads and changes half of it, and the host reads nothing.
#[test]
fn stats_count_redundant_transfers() {
    let program = "\
real :: a(1024) = 1, unused(256) = 2
!$acc data copyin(unused)
do k = 1, 10
  !$acc parallel loop copy(a)
  do i = 1, 512
    a(i) = a(i) + 1
  end do
end do
!$acc end data
end
";
    let project = Project::new(&[("a.f90", program)]);
    let result = project.run_shell("accsim run a.f90 --stats").assert_status(0);
    let result = result
        .assert_stderr_contains("21 transfers: 41.0 KiB to the device, 40.0 KiB to the host")
        .assert_stderr_contains("device: 5.0 KiB");
    let result = result
        .assert_stderr_contains("60.0 KiB of 80.0 KiB copied were never read")
        .assert_stderr_contains("20.0 KiB of 80.0 KiB copied were already equal");
    assert_snapshot("stats.stderr", &result.assert_stderr_contains("36.0 KiB were mapped again, 9 times").stderr);
}

/// Returns the DOM that Chromium renders for `page`, up to the first script.
fn render_in_browser(project: &Project, page: &str) -> String {
    const NOBODY: u32 = 65534;
    let mut chromium = project.create_command("chromium");
    // Chromium's sandbox does not work for root.
    if fs::metadata(project.get_path("")).unwrap().uid() == 0 {
        fs::set_permissions(project.get_path(""), Permissions::from_mode(0o777)).unwrap();
        chromium.uid(NOBODY).gid(NOBODY);
    }
    chromium.args(["--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=profile", "--dump-dom"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    chromium.env("HOME", project.get_path("")).arg(format!("file://{}", project.get_path(page).display()));
    let page = CommandResult::from(chromium.output().unwrap()).assert_status(0).stdout;
    page[..page.find("<script").unwrap()].into()
}

#[test]
fn timeline_selects_the_finding_and_escapes_markup() {
    let program = STALE_HOST_PROGRAM.replace("a(3)", "a(3) ! </script><i>DATA</i><!--");
    let project = Project::new(&[("<u>.f90", &program)]);
    project.run_shell("accsim run '<u>.f90' --timeline t.html").assert_status(1);
    let page = render_in_browser(&project, "t.html");
    assert!(
        page.contains(r#"<div class="here"><span>    7  </span>print *, a(3) ! &lt;/script&gt;&lt;i&gt;DATA"#),
        "{page}"
    );
    assert!(
        page.contains("&lt;u&gt;.f90:7 error[stale-host]: the host reads")
            && !page.contains("<i>")
            && !page.contains("<u>")
    );
}

#[test]
fn timeline_renders_100000_events() {
    let program = "real :: a(1) = 0\ndo i = 1, 20000\n!$acc serial copy(a)\na(1) = i\n!$acc end serial\nend do\nend\n";
    let project = Project::new(&[("a.f90", program)]);
    project.run_shell("accsim run a.f90 --timeline t.html").assert_status(0);
    assert!(fs::metadata(project.get_path("t.html")).unwrap().len() < 3 << 20);
    let page = render_in_browser(&project, "t.html#99998");
    assert!(page.contains("100000 events") && page.contains("copy(a): copy 4 bytes to the host"), "{page}");

    // Zooms all the way in, steps, and clicks on a transfer in the last row.
    let script = "<script>for (const key of [...'+'.repeat(20), 'ArrowRight']) dispatchEvent(new KeyboardEvent('keydown', {key}));
                  const chart = document.getElementById('chart'), box = chart.getBoundingClientRect();
                  chart.dispatchEvent(new MouseEvent('click', {clientX: xOf(50001), clientY: box.bottom - 12}));
                  document.title = `${span} events shown, ${selected} selected`</script>";
    project.write_file("driven.html", project.read_file("t.html") + script);
    assert!(render_in_browser(&project, "driven.html#50002").contains("8 events shown, 50001 selected"));
}

#[test]
fn the_peak_counts_memory_from_acc_malloc_once() {
    let program = "use openacc\nuse iso_c_binding\nreal :: a(256), b(256)\ntype(c_ptr) :: p\np = acc_malloc(4096_8)\n\
        call acc_map_data(a, p, 1024_8)\n!$acc data create(b)\n!$acc end data\ncall acc_unmap_data(a)\n\
        call acc_free(p)\np = acc_malloc(2048_8)\nend\n";
    Project::new(&[("a.f90", program)])
        .run_shell("accsim run a.f90 --stats")
        .assert_status(0)
        .assert_stderr_contains("device: 5.0 KiB");
}
