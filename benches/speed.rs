//! Times accsim beside Valgrind's memcheck and native code, then each command, and measures growth and memory.
//!
//! `cargo bench` prints the tables of `docs/performance.md`; `cargo bench -- WORD` only the rows that contain the word.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

const ACCSIM: &str = env!("CARGO_BIN_EXE_accsim");
const RUN_COUNT: usize = 3;

struct Measurement {
    seconds: f64,
    cpu_seconds: f64,
    megabytes: f64,
    stdout: Vec<u8>,
}

struct BenchmarkRunner {
    directory: tempfile::TempDir,
    filter: String,
}

impl BenchmarkRunner {
    fn measure_once(&self, program: &str, arguments: &[&str]) -> Measurement {
        let output = self.directory.path().join("stdout");
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.directory).env("ACCSIM_CACHE", self.directory.path().join("cache"));
        command.stdout(fs::File::create(&output).unwrap()).stderr(Stdio::null());
        let start = Instant::now();
        let usage = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}")).wait4().unwrap();
        let seconds = start.elapsed().as_secs_f64();
        assert!(usage.status.success(), "{command:?} ended with {}", usage.status);
        let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
        Measurement {
            seconds,
            cpu_seconds,
            megabytes: usage.rusage.maxrss as f64 / 1e6,
            stdout: fs::read(output).unwrap(),
        }
    }

    /// Returns the run with the median CPU time of `RUN_COUNT`, after one warm-up run.
    fn measure_median(&self, program: &str, arguments: &[&str]) -> Measurement {
        let mut runs: Vec<_> = (0..=RUN_COUNT).map(|_| self.measure_once(program, arguments)).collect();
        runs[1..].sort_by(|one, other| one.cpu_seconds.total_cmp(&other.cpu_seconds));
        runs.swap_remove(1 + RUN_COUNT / 2)
    }

    fn write_file(&self, name: &str, text: &str) {
        let path = self.directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn benchmark_kernels(&self) {
        println!("\n| Kernel | Native, s | memcheck, s | accsim, s | Speed-up |\n|---|--:|--:|--:|--:|");
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels");
        let mut sources: Vec<PathBuf> = directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        sources.sort();
        for source in &sources {
            let name = source.file_stem().unwrap().to_str().unwrap();
            let compiler = match source.extension().unwrap().to_str() {
                Some("c") => "gcc",
                Some("cpp") => "g++",
                _ => "gfortran",
            };
            let source = source.to_str().unwrap();
            if name.contains(&self.filter) {
                self.measure_once(compiler, &["-O2", "-g", source, "-o", "native"]);
                let path = self.directory.path().join("native");
                let native = self.measure_median(path.to_str().unwrap(), &[]);
                let memcheck = self.measure_median("valgrind", &["-q", "./native"]);
                let accsim = self.measure_median(ACCSIM, &["run", source]);
                assert!(accsim.stdout == native.stdout, "{name} differs from the native output");
                let [native, memcheck, accsim] = [native, memcheck, accsim].map(|item| item.cpu_seconds);
                println!("| `{name}` | {native:.3} | {memcheck:.2} | {accsim:.2} | {:.1} |", memcheck / accsim);
            }
        }
    }

    fn benchmark_commands(&self) {
        println!("\n| Command | Small, ms | Large, ms |\n|---|--:|--:|");
        for (size, routines, programs) in [("small", 1, 1), ("large", 200, 50)] {
            self.write_file(&format!("{size}.f90"), &generate_source(routines, 100, 10, 1));
            self.measure_once(
                "flang-22",
                &["-fc1", "-fopenacc", "-emit-fir", &format!("{size}.f90"), "-o", &format!("{size}.fir")],
            );
            (0..programs).for_each(|item| {
                self.write_file(&format!("{size}/{item}.f90"), &generate_source(1, 100 + item, 10, 1))
            });
        }
        let lines = [
            "flang-22 -fc1 -fopenacc -emit-fir SIZE.f90 -o out.fir",
            "accsim run --no-cache SIZE.f90",
            "accsim run SIZE.f90",
            "accsim run SIZE.fir",
            "accsim run SIZE.fir --report out.json --sarif out.sarif",
            "accsim run SIZE.fir --trace",
            "accsim run SIZE.fir --stats",
            "accsim run SIZE.fir --timeline out.html",
            "accsim verify SIZE.fir",
            "accsim verify --print SIZE.fir",
            "accsim test SIZE",
            "accsim fuzz --seed 1 --jobs 1 --count COUNT",
            "accsim-fc SIZE.f90 -o out",
        ];
        for line in lines.into_iter().filter(|line| line.contains(&self.filter)) {
            let [small, large] = [("small", "10"), ("large", "5000")].map(|(size, count)| {
                let line = line.replace("SIZE", size).replace("COUNT", count);
                let arguments: Vec<_> = line.split(' ').collect();
                let binaries = [("accsim", ACCSIM), ("accsim-fc", env!("CARGO_BIN_EXE_accsim-fc"))];
                let program =
                    binaries.into_iter().find(|item| item.0 == arguments[0]).map_or(arguments[0], |item| item.1);
                1e3 * self.measure_median(program, &arguments[1..]).seconds
            });
            println!("| `{line}` | {small:.1} | {large:.0} |");
        }
    }

    fn benchmark_scaling(&self) {
        println!("\n| Ten times the | Time, s | Growth | Peak memory, MB | Growth |\n|---|--:|--:|--:|--:|");
        let sizes = [
            ("data", [1, 2_000_000, 4, 1]),
            ("iterations", [1, 10_000, 2000, 1]),
            ("mappings", [1, 16, 1, 20_000]),
            ("source", [200, 100, 10, 1]),
        ];
        for (dimension, size) in sizes.into_iter().filter(|item| item.0.contains(&self.filter)) {
            let grown =
                ["source", "data", "iterations", "mappings"].iter().position(|&item| item == dimension).unwrap();
            let [one, ten] = [1, 10].map(|factor| {
                let mut size = size;
                size[grown] *= factor;
                self.write_file("grown.f90", &generate_source(size[0], size[1], size[2], size[3]));
                self.measure_median(ACCSIM, &["run", "grown.f90"])
            });
            let time = ten.seconds / one.seconds;
            let memory = ten.megabytes / one.megabytes;
            println!(
                "| {dimension} | {:.2} to {:.2} | {time:.1} | {:.0} to {:.0} | {memory:.1} |",
                one.seconds, ten.seconds, one.megabytes, ten.megabytes
            );
        }
    }

    fn benchmark_memory(&self) {
        const BYTES: usize = 200_000_000;
        println!("\n| Elements | Peak memory, MB | Times the data |\n|---|--:|--:|");
        let types = [("real(8)", 8), ("real(4)", 4), ("integer(2)", 2), ("integer(1)", 1)];
        for (ty, size) in types.into_iter().filter(|item| item.0.contains(&self.filter)) {
            let program = format!(
                "{ty}, allocatable :: a(:)\nallocate(a({}))\na = 1\n!$acc parallel loop copy(a)\n\
                 do i = 1, size(a)\n  a(i) = a(i) + 1\nend do\nprint *, a(1)\nend\n",
                BYTES / size
            );
            self.write_file("large.f90", &program);
            let peak = self.measure_median(ACCSIM, &["run", "large.f90"]).megabytes;
            println!("| `{ty}` | {peak:.0} | {:.2} |", peak * 1e6 / (2 * BYTES) as f64);
        }
    }
}

/// Generates a program that maps each of `columns` separately, and calls every routine on it `sweeps` times.
fn generate_source(routines: usize, rows: usize, sweeps: usize, columns: usize) -> String {
    let routine = |item| {
        format!(
            "subroutine r{item}(x)\nreal :: x({rows})\n!$acc parallel loop present(x)\n\
             do i = 1, {rows}\nx(i) = 0.5 * x(i) + {item}\nend do\nend subroutine\n"
        )
    };
    let calls: String = (0..routines).map(|item| format!("call r{item}(a(:, j))\n")).collect();
    format!(
        "{}program main\nreal, allocatable :: a(:, :)\nallocate(a({rows}, {columns}), source=1.0)\n\
         do j = 1, {columns}\n!$acc enter data copyin(a(:, j))\nend do\n\
         do k = 1, {sweeps}\ndo j = 1, {columns}\n{calls}end do\nend do\n\
         do j = 1, {columns}\n!$acc exit data copyout(a(:, j))\nend do\nprint *, a(1, 1)\nend program\n",
        (0..routines).map(routine).collect::<String>()
    )
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let bench = BenchmarkRunner { directory: tempfile::tempdir().unwrap(), filter };
    bench.benchmark_kernels();
    bench.benchmark_commands();
    bench.benchmark_scaling();
    bench.benchmark_memory();
}
