//! Jobs of several ranks, in one process and under the launchers of Open MPI and MPICH.

use serde_json::json;

use crate::project::{Project, get_repository_path};

/// Its argument selects a scenario.
const JOB_SOURCE: &str = r#"#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    int rank, size, value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#pragma acc enter data copyin(value)
#pragma acc serial present(value)
    value = rank;
    switch (argv[1][0]) {
    case 'o': // order
        for (volatile int i = 0; i < (size - rank) * 20; i++) {}
        printf("%d ", rank);
        if (rank > 0) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        for (int i = 1, source; rank == 0 && i < size; i++) {
            MPI_Recv(&source, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            if (source != i) abort();
        }
        printf("%g\n", MPI_Wtime());
        break;
    case 's': // stale
        if (rank != 1) printf("%d\n", value);
        break;
    case 'd': // deadlock
        if (rank == 2) MPI_Recv(&size, 1, MPI_INT, 0, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        break;
    case 'm': // mismatch
        MPI_Bcast(&size, 1, MPI_INT, rank / 2, MPI_COMM_WORLD);
        break;
    case 'a': // abort
        if (rank == 1) MPI_Abort(MPI_COMM_WORLD, 9);
        break;
    case 'e': // exit
        if (rank == 1) exit(0);
    }
#pragma acc exit data delete(value)
    MPI_Finalize();
}
"#;

fn build_job() -> Project {
    let project = Project::new(&[("job.c", JOB_SOURCE)]);
    project.run_shell("accsim-cc job.c -o job").assert_status(0);
    project
}

/// Asserts the outcome of each faulty scenario on 4 ranks, which `launcher` starts.
fn assert_findings_are_merged(project: &Project, launcher: &str) {
    let run_scenario = |scenario| {
        project
            .run_shell(&format!("ACCSIM_FLAGS='--report r.json --timeline t.html' {launcher} -np 4 ./job {scenario}"))
    };
    let result = run_scenario("stale").assert_status(1).assert_stderr_contains("on ranks 2-3");
    assert_eq!(result.stderr.matches("error[stale-host]").count(), 1, "{}", result.stderr);
    let findings = &project.read_json("r.json")["findings"];
    assert_eq!((&findings[0]["ranks"], &findings[0]["count"], &findings[1]), (&json!([2, 3]), &json!(2), &json!(null)));
    run_scenario("deadlock")
        .assert_status(1)
        .assert_stderr_contains("rank 2 waits in MPI_Recv for a message from rank 0 with tag 3")
        .assert_stderr_contains("ranks 0-1, 3 wait in MPI_Finalize");
    assert_eq!(project.read_json("r.json")["outcome"], "stopped");
    run_scenario("abort").assert_status(9);
}

#[test]
fn output_of_64_ranks_is_in_a_fixed_order() {
    let expected: String = (0..64).map(|rank| format!("{rank} 0.001\n")).collect();
    assert_eq!(build_job().run_shell("accsim mpiexec -n 64 job order").assert_status(0).stdout, expected);
}

#[test]
fn findings_name_their_ranks() {
    let project = build_job();
    assert_findings_are_merged(&project, "accsim mpiexec");
    assert!((0..4).all(|rank| project.read_file("t.html").contains(&format!(r#"["variables","value",{rank}]"#))));
    project
        .run_shell("accsim run job --ranks 3 --trace -- mismatch")
        .assert_status(1)
        .assert_stderr_contains("trace: rank 2: job.c:9: copyin(value)")
        .assert_stderr_contains("rank 0 calls MPI_Bcast(root=0) at job.c:30, but rank 2 calls MPI_Bcast(root=1)");
    project
        .run_shell("accsim mpiexec -n 2 ./job exit")
        .assert_status(1)
        .assert_stderr_contains("without calling MPI_Finalize");
    project
        .run_shell("accsim mpiexec -n 2 true")
        .assert_status(2)
        .assert_stderr_contains("accsim did not build `true`");
}

#[test]
fn system_launchers_start_one_job() {
    let project = build_job();
    let program = get_repository_path("tests/mpi/standard.c");
    project.run_shell(&format!("accsim-cc '{}' -o standard", program.display())).assert_status(0);
    let open_mpi = "mpirun.openmpi --oversubscribe --allow-run-as-root";
    for launcher in [open_mpi, "mpirun.mpich"] {
        assert_eq!(project.run_shell(&format!("{launcher} -np 4 ./standard")).expect_clean_stdout(), "ok");
        assert_findings_are_merged(&project, launcher);
        let mut files = project.list_directory("");
        files.retain(|name| name.ends_with(".json") || name.ends_with(".html"));
        assert_eq!(files, ["r.json", "t.html", "t.rank1.html", "t.rank2.html", "t.rank3.html"]);
    }
    project
        .run_shell(&format!("ACCSIM_MPI_LIBRARY=libmpich.so.12 {open_mpi} -np 2 ./job order"))
        .assert_status(2)
        .assert_stderr_contains("finds only 1 of the launcher's 2 ranks");
}
