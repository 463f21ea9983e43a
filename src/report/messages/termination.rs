//! Messages for runs that end early without a finding.

use std::io;

use bytesize::ByteSize;

use super::builder::DiagnosticBuilder;
use crate::abi::mangling::{demangle_cxx_name, is_fortran_symbol, is_runtime_symbol, split_symbol};
use crate::abi::openacc::find_routine_name;
use crate::diagnostics::{Limit, TerminationReason};
use crate::report::Diagnostic;
use crate::report::context::ReportContext;
use crate::report::source::VariableUse;

/// Returns `None` for a termination that needs no message.
pub fn describe_termination(context: ReportContext<'_>, ending: &TerminationReason) -> Option<Diagnostic> {
    let create_error = |site, stack, message: String| {
        let mut builder = DiagnosticBuilder::new(context, site, stack, None);
        builder.diagnostic.position = context.find_variable_position(site, None, VariableUse::Any);
        Diagnostic { message, variable: None, ..builder.diagnostic }
    };
    Some(match ending {
        TerminationReason::Exited(_) | TerminationReason::Stopped | TerminationReason::Aborted => return None,
        TerminationReason::TooManyRanks(thread_count) => {
            Diagnostic::error(format!("the system starts only {thread_count} threads, and each rank needs one"))
                .with_help("lower --ranks, or --max-call-depth, which sets the size of each thread's stack")
        }
        TerminationReason::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return None,
        TerminationReason::Output(error) => Diagnostic::error(format!("cannot write the program's output: {error}")),
        TerminationReason::NoEntryPoint => Diagnostic::error("there is no main program to run").with_help(
            "give the file with the main program or the function `main` too; in IR, define `func.func @main`",
        ),
        TerminationReason::Unsupported { feature, site, stack } => {
            create_error(*site, stack, format!("accsim does not support {feature}"))
        }
        TerminationReason::Undefined { routine, site, stack } => {
            describe_undefined_routine(routine, |message| create_error(*site, stack, message))
        }
        TerminationReason::Interrupted { site, stack } => create_error(*site, stack, "interrupted".into()),
        TerminationReason::Limit { limit, site, stack } => {
            let (message, flag) = match *limit {
                Limit::CallDepth(depth) => (format!("calls are nested more than {depth} deep"), "--max-call-depth"),
                Limit::HostMemory { requested_bytes, limit } => (
                    format!(
                        "{} more would take the program's memory beyond {}",
                        ByteSize(requested_bytes),
                        ByteSize(limit)
                    ),
                    "--max-memory",
                ),
                Limit::Allocation(bytes) => {
                    let help = "whatever --max-memory says, a program gets no more than the system gives, \
                                in at most 4 million allocations of up to 16 GiB each";
                    return Some(
                        create_error(*site, stack, format!("cannot allocate {} more", ByteSize(bytes))).with_help(help),
                    );
                }
                Limit::RecordLength(bytes) => (format!("a record is longer than {}", ByteSize(bytes)), "--max-memory"),
                Limit::Resident(bytes) => (
                    format!("accsim's own memory, with its records, has grown beyond {}", ByteSize(bytes)),
                    "--max-memory",
                ),
                Limit::Time(time) => (format!("the program ran for longer than {time:?}"), "--time-limit"),
            };
            create_error(*site, stack, message)
                .with_help(format!("if the program is meant to, raise the limit with {flag}"))
        }
    })
}

fn describe_undefined_routine(symbol: &str, create_error: impl Fn(String) -> Diagnostic) -> Diagnostic {
    if is_runtime_symbol(symbol) {
        return create_error(format!("accsim does not support the runtime routine `{symbol}`"));
    }
    let parts = split_symbol(symbol);
    let name = demangle_cxx_name(parts.last().unwrap_or(&symbol));
    let diagnostic = create_error(format!("the program calls `{name}`, which no input defines"));
    diagnostic.with_help(match parts[..] {
        [module, _, ..] => format!("give accsim the source of module `{module}`, or a stub module of that name"),
        _ if name.starts_with("acc_") && find_routine_name(&name).is_none() => {
            "it is not a routine of OpenACC 3.3; give accsim a file that defines a stub".into()
        }
        _ if is_fortran_symbol(symbol) => {
            format!("give accsim its source, its library with -l, or a Fortran file with a stub: `subroutine {name}(..)` or a function")
        }
        _ => "give accsim its source, its library with -l, or a stub; if the C or C++ library defines it, accsim lacks that part"
            .into(),
    })
}
