//! The compilation and execution flags that `run` and `test` share.

use std::path::PathBuf;
use std::time::Duration;

use accsim_sim::MachineConfig;
use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use strum::VariantArray;

use super::compiler_flags::CompilerFlags;
use super::console::Console;
use crate::diagnostics::{FindingKind, Level};
use crate::driver::load::LoadOptions;
use crate::frontend::CompileOptions;
use crate::interpreter::Options;
use crate::report::{Baseline, Diagnostic};

/// The variable through which `accsim mpiexec` sets `--ranks`.
pub const RANKS_VARIABLE: &str = "ACCSIM_RANKS";

#[derive(Args)]
pub struct ExecutionFlags {
    #[command(flatten)]
    findings: FindingFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Findings")]
struct FindingFlags {
    /// Suppress these kinds of finding, or `all`, in every output
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = create_selector_parser(), hide_possible_values = true)]
    allow: Vec<KindSelector>,
    /// Make these kinds errors; a named kind takes precedence over `all`
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = create_selector_parser(), hide_possible_values = true)]
    deny: Vec<KindSelector>,
    /// Check each access only against its allocation, and not each subscript against its dimension
    #[arg(long)]
    no_bounds_checks: bool,
    /// Add no implicit data clause, so that a variable that no clause names stays on the host
    #[arg(long)]
    strict: bool,
    /// Accept the findings of this earlier JSON report, and report only new ones
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum KindSelector {
    All,
    One(FindingKind),
}

pub fn create_kind_parser() -> impl TypedValueParser<Value = FindingKind> {
    PossibleValuesParser::new(FindingKind::VARIANTS.iter().map(<&str>::from)).try_map(|name| name.parse())
}

fn create_selector_parser() -> impl TypedValueParser<Value = KindSelector> {
    let names = FindingKind::VARIANTS.iter().map(<&str>::from).chain(["all"]);
    PossibleValuesParser::new(names).map(|name| name.parse().map_or(KindSelector::All, KindSelector::One))
}

/// The paths of the compiler and of its cache.
#[derive(Args)]
pub struct ToolchainFlags {
    /// The flang executable to use instead of the one on PATH
    #[arg(long, value_name = "PATH", env = "ACCSIM_FLANG")]
    flang: Option<PathBuf>,
    /// The clang executable to use instead of the one on PATH
    #[arg(long, value_name = "PATH", env = "ACCSIM_CLANG")]
    clang: Option<PathBuf>,
    /// The cache directory for the compilers' output [default: accsim in the user's cache directory]
    #[arg(long, value_name = "DIR", env = "ACCSIM_CACHE")]
    cache: Option<PathBuf>,
    /// Disable the cache
    #[arg(long)]
    no_cache: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Compilation")]
struct SourceFlags {
    /// Search this directory for included files and modules
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    #[command(flatten)]
    compiler_flags: CompilerFlags,
    /// Link with this library, as in -lblas
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<String>,
    /// Search this directory for the libraries of -l
    #[arg(short = 'L', value_name = "DIR")]
    library_directories: Vec<PathBuf>,
    /// Disable the workarounds for flang's known defects
    #[arg(long)]
    as_written: bool,
    /// Run the function with this symbol on generated arguments, and print its results and their data
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    #[command(flatten)]
    toolchain: ToolchainFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
struct DeviceFlags {
    /// The number of MPI ranks, each with its own host memory and devices
    #[arg(long, value_name = "N", env = RANKS_VARIABLE, default_value_t = 1, value_parser = create_rank_count_parser())]
    ranks: usize,
    /// The number of simulated devices
    #[arg(long, value_name = "N", default_value_t = MachineConfig::default().device_count, value_parser = create_range_parser(0, MachineConfig::MAX_DEVICES))]
    devices: usize,
    /// The memory of each device, as in 512MiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(MachineConfig::default().device_memory))]
    device_memory: ByteSize,
    /// Let the devices share the host's memory, so that data clauses have no effect
    #[arg(long)]
    shared_memory: bool,
    /// The initial device type
    #[arg(long, value_name = "TYPE", env = "ACC_DEVICE_TYPE", ignore_case = true, default_value = "default")]
    device_type: InitialDeviceType,
    /// The initial device number
    #[arg(long, value_name = "N", env = "ACC_DEVICE_NUM", default_value_t = 0)]
    device_num: usize,
    /// Run loops one iteration at a time, which is slower and gives the same results
    #[arg(long)]
    no_batching: bool,
    /// Run the code as lowered, with no optimization, which is much slower and gives the same results
    #[arg(long)]
    no_optimize: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum InitialDeviceType {
    #[value(aliases = ["", "not_host", "gpu"])]
    Default,
    Nvidia,
    Host,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Stop a program after this timeout
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
    /// The program's memory limit, for the host and all devices [default: a third of this machine's memory]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    /// The maximum call depth
    #[arg(long, value_name = "N", default_value_t = Options::default().max_call_depth)]
    max_call_depth: usize,
    /// The maximum nesting depth of the IR's regions, types and attributes
    #[arg(long, value_name = "N", default_value_t = LoadOptions::default().max_nesting)]
    max_nesting: usize,
}

fn detect_system_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory))
}

impl LimitFlags {
    /// The limits in bytes for the program and for the whole process. Shadow memory takes up to twice the program's size.
    fn compute_memory_limits(&self) -> (u64, Option<u64>) {
        let requested = self.max_memory.map(|size| size.0);
        let machine = detect_system_memory();
        let program = requested.or(machine.map(|bytes| bytes / 3)).unwrap_or(MachineConfig::default().host_memory);
        (program, machine.map(|bytes| (bytes / 10 * 9).max(requested.unwrap_or(0).saturating_mul(3))))
    }
}

pub fn create_range_parser(min: u64, max: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(min..=max as u64)
}

pub fn create_rank_count_parser() -> RangedU64ValueParser<usize> {
    create_range_parser(1, i32::MAX as usize)
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|duration| (1e-9..1e9).contains(&duration.as_secs_f64()))
        .ok_or("expected a positive number of seconds".into())
}

impl ToolchainFlags {
    pub fn get_compile_options(&self, console: &Console) -> CompileOptions {
        let cache = self.cache.clone().or_else(|| Some(dirs::cache_dir()?.join("accsim"))).filter(|_| !self.no_cache);
        CompileOptions {
            flang: self.flang.clone(),
            clang: self.clang.clone(),
            cache,
            interrupt: console.interrupt.clone(),
            ..Default::default()
        }
    }
}

impl ExecutionFlags {
    pub fn get_load_options(&self, console: &Console) -> LoadOptions {
        let SourceFlags { include, compiler_flags, libraries, library_directories, as_written, entry, toolchain } =
            &self.source;
        let flang = CompileOptions {
            include_directories: include.clone(),
            flags: compiler_flags.0.clone(),
            ..toolchain.get_compile_options(console)
        };
        LoadOptions {
            flang,
            as_written: *as_written,
            entry: entry.as_ref().map(|name| name.trim_start_matches('@').to_owned()),
            max_nesting: self.limits.max_nesting,
            libraries: libraries.clone(),
            library_directories: library_directories.clone(),
            omits_unreachable_code: false,
        }
    }

    pub fn get_baseline_path(&self) -> Option<&PathBuf> {
        self.findings.baseline.as_ref()
    }

    /// An empty baseline if none is given.
    pub fn load_baseline(&self) -> Result<Baseline, Box<Diagnostic>> {
        self.get_baseline_path().map_or_else(|| Ok(Baseline::default()), |path| Baseline::from_file(path))
    }

    pub fn get_run_options(&self, console: &Console) -> Result<Options, Box<Diagnostic>> {
        let Self { device, limits, findings: FindingFlags { allow, deny, no_bounds_checks, strict, .. }, .. } = self;
        if device.device_num >= device.devices.max(1) {
            let error = Diagnostic::error(format!("there is no device {}", device.device_num));
            return Err(Box::new(error.with_help("devices are numbered from 0; simulate more of them with --devices")));
        }
        let (host_memory, max_resident) = limits.compute_memory_limits();
        let mut options = Options {
            machine: MachineConfig {
                device_count: device.devices,
                device_memory: device.device_memory.0,
                host_memory,
                shared_memory: device.shared_memory,
                trace: false,
            },
            host_device: device.device_type == InitialDeviceType::Host || device.devices == 0,
            device_num: device.device_num,
            rank_count: device.ranks,
            max_call_depth: limits.max_call_depth,
            time_limit: limits.time_limit,
            max_resident,
            interrupt: console.interrupt.clone(),
            batching: !device.no_batching,
            optimize: !device.no_optimize,
            checks_bounds: !no_bounds_checks,
            strict: *strict,
            native_worker: std::env::current_exe().unwrap_or_default(),
            ..Options::default()
        };
        for &kind in FindingKind::VARIANTS {
            let get_precedence =
                |list: &[KindSelector]| (list.contains(&KindSelector::One(kind)), list.contains(&KindSelector::All));
            let allowed = get_precedence(allow);
            let denied = get_precedence(deny);
            if kind.ends_run() && allowed.0 {
                return Err(Box::new(Diagnostic::error(format!(
                    "`{kind}` cannot be allowed: a run cannot continue after it"
                ))));
            } else if !kind.ends_run() && allowed.max(denied) != (false, false) {
                options.levels.insert(kind, (denied >= allowed).then_some(Level::Error));
            }
        }
        Ok(options)
    }
}
