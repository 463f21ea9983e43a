//! Which clauses each directive accepts, and the restrictions that need no knowledge of the program.

use std::ops::RangeInclusive;

use super::syntax::ClauseKind::{self, *};
use super::syntax::{ArgumentClass, BaseLanguage, Clause, Directive, DirectiveKind};
use crate::frontend::error::CompileError;

pub struct ClauseSyntax {
    pub argument_counts: RangeInclusive<usize>,
    /// The words that may precede the whole list.
    pub modifiers: &'static [&'static str],
    /// The words that may precede one argument.
    pub keywords: &'static [&'static str],
}

pub fn get_clause_syntax(kind: ClauseKind, language: BaseLanguage) -> ClauseSyntax {
    let argument_counts = match kind {
        Auto | Capture | Finalize | IfPresent | Independent | Nohost | Read | Seq | Update | Write => 0..=0,
        Async | SelfCondition | Vector | Worker => 0..=1,
        Gang => 0..=3,
        Wait => 0..=usize::MAX,
        Bind | Collapse | Default | DefaultAsync | DeviceNum | If | NumWorkers | Routine | VectorLength => 1..=1,
        NumGangs => 1..=3,
        _ => 1..=usize::MAX,
    };
    let modifiers: &[&str] = match kind {
        Copy => &["always", "alwaysin", "alwaysout", "capture"],
        Copyin => &["readonly", "always", "alwaysin", "capture"],
        Copyout => &["zero", "always", "alwaysout", "capture"],
        Create => &["zero", "capture"],
        Cache => &["readonly"],
        Collapse => &["force"],
        // `-` is not in the specification. GCC accepts it, and adds the partial results.
        Reduction => match language {
            BaseLanguage::C => &["+", "-", "*", "max", "min", "&", "|", "^", "&&", "||"],
            BaseLanguage::Fortran => {
                &["+", "-", "*", "max", "min", "iand", "ior", "ieor", ".and.", ".or.", ".eqv.", ".neqv."]
            }
        },
        _ => &[],
    };
    let keywords: &[&str] = match kind {
        Gang => &["num", "dim", "static"],
        Worker => &["num"],
        Vector => &["length"],
        _ => &[],
    };
    ClauseSyntax { argument_counts, modifiers, keywords }
}

const DATA_CLAUSES: &[ClauseKind] = &[Copy, Copyin, Copyout, Create, NoCreate, Present, Deviceptr, Attach];
const COMPUTE_CLAUSES: &[ClauseKind] = &[Async, Wait, DeviceType, If, SelfCondition, Default];
const SIZE_CLAUSES: &[ClauseKind] = &[NumGangs, NumWorkers, VectorLength];
const PRIVATIZING_CLAUSES: &[ClauseKind] = &[Private, Firstprivate, Reduction];
const SCHEDULE_CLAUSES: &[ClauseKind] = &[Collapse, Gang, Worker, Vector, Seq, Independent, Auto, Tile];
const DECLARE_CLAUSES: &[ClauseKind] = &[Copy, Copyin, Copyout, Create, Present, Deviceptr, DeviceResident, Link];
const LEVEL_CLAUSES: &[ClauseKind] = &[Gang, Worker, Vector, Seq];
const ATOMIC_CLAUSES: &[ClauseKind] = &[Read, Write, Update, Capture];

fn list_allowed_clauses(kind: DirectiveKind) -> Vec<ClauseKind> {
    let lists: &[&[ClauseKind]] = match kind {
        DirectiveKind::Parallel => &[DATA_CLAUSES, COMPUTE_CLAUSES, SIZE_CLAUSES, PRIVATIZING_CLAUSES],
        DirectiveKind::Serial => &[DATA_CLAUSES, COMPUTE_CLAUSES, PRIVATIZING_CLAUSES],
        DirectiveKind::Kernels => &[DATA_CLAUSES, COMPUTE_CLAUSES, SIZE_CLAUSES],
        DirectiveKind::ParallelLoop | DirectiveKind::SerialLoop | DirectiveKind::KernelsLoop => {
            let parts = kind.get_compute_kind().into_iter().chain([DirectiveKind::Loop]);
            return parts.flat_map(list_allowed_clauses).collect();
        }
        DirectiveKind::Loop => &[SCHEDULE_CLAUSES, &[DeviceType, Private, Reduction]],
        DirectiveKind::Data => &[DATA_CLAUSES, &[If, Async, Wait, DeviceType, Default]],
        DirectiveKind::EnterData => &[&[If, Async, Wait, Copyin, Create, Attach]],
        DirectiveKind::ExitData => &[&[If, Async, Wait, Copyout, Delete, Detach, Finalize]],
        DirectiveKind::HostData => &[&[UseDevice, If, IfPresent]],
        DirectiveKind::Update => &[&[Async, Wait, DeviceType, If, IfPresent, Host, Device]],
        DirectiveKind::Wait => &[&[Async, If]],
        DirectiveKind::Cache => &[],
        DirectiveKind::Atomic => &[ATOMIC_CLAUSES, &[If]],
        DirectiveKind::Declare => &[DECLARE_CLAUSES],
        DirectiveKind::Routine => &[LEVEL_CLAUSES, &[Bind, DeviceType, Nohost]],
        DirectiveKind::Init | DirectiveKind::Shutdown => &[&[DeviceType, DeviceNum, If]],
        DirectiveKind::Set => &[&[DefaultAsync, DeviceType, DeviceNum, If]],
    };
    lists.concat()
}

/// The clauses of which a directive needs at least one.
fn list_required_clauses(kind: DirectiveKind) -> Vec<ClauseKind> {
    match kind {
        DirectiveKind::Data => [DATA_CLAUSES, &[Default]].concat(),
        DirectiveKind::EnterData => vec![Copyin, Create, Attach],
        DirectiveKind::ExitData => vec![Copyout, Delete, Detach],
        DirectiveKind::HostData => vec![UseDevice],
        DirectiveKind::Update => vec![Host, Device],
        DirectiveKind::Cache => vec![Cache],
        DirectiveKind::Declare => DECLARE_CLAUSES.to_vec(),
        DirectiveKind::Set => vec![DefaultAsync, DeviceType, DeviceNum],
        _ => Vec::new(),
    }
}

/// The first `own_argument_count` clauses are the directive's own argument.
pub fn check_directive(directive: &Directive, own_argument_count: usize) -> Result<(), CompileError> {
    let kind = directive.kind;
    let allowed = list_allowed_clauses(kind);
    for (index, clause) in directive.clauses.iter().enumerate().skip(own_argument_count) {
        let problem = if !allowed.contains(&clause.kind) {
            Some(format!("`{kind}` does not accept the clause `{}`", clause.kind))
        } else {
            find_argument_problem(kind, clause)
                .or_else(|| directive.clauses[..index].iter().find_map(|earlier| find_conflict(kind, earlier, clause)))
        };
        if let Some(message) = problem {
            return Err(clause.position.create_error(message));
        }
    }
    let required = list_required_clauses(kind);
    if !required.is_empty() && !required.iter().any(|&clause| directive.has_clause(clause)) {
        let names: Vec<_> = required.iter().map(|clause| format!("`{clause}`")).collect();
        let message = match kind {
            DirectiveKind::Cache => "`cache` needs a list of variables".to_owned(),
            _ => format!("`{kind}` needs one of the clauses {}", names.join(", ")),
        };
        return Err(directive.position.create_error(message));
    }
    Ok(())
}

fn find_argument_problem(directive: DirectiveKind, clause: &Clause) -> Option<String> {
    let kind = clause.kind;
    let is_device_specific = [SIZE_CLAUSES, SCHEDULE_CLAUSES, &[Async, Wait, Bind]].concat().contains(&kind);
    let is_routine = directive == DirectiveKind::Routine;
    let has_other_keyword = |keyword| clause.arguments.iter().any(|argument| argument.keyword.as_deref() != keyword);
    let has_misplaced_asterisk = clause.arguments.iter().any(|argument| {
        argument.is_asterisk() && !matches!(kind, Tile | DeviceType) && argument.keyword.as_deref() != Some("static")
    });
    Some(match kind {
        _ if !clause.device_types.is_empty() && !is_device_specific => format!("`{kind}` cannot follow `device_type`"),
        _ if has_misplaced_asterisk => format!("`{kind}` does not accept `*` here"),
        Reduction if clause.modifiers.len() != 1 => "`reduction` needs one operator and a colon".to_owned(),
        Default if !["none", "present"].contains(&clause.arguments[0].format_text().as_str()) => {
            "`default` takes `none` or `present`".to_owned()
        }
        DeviceType if clause.arguments.iter().any(|argument| argument.tokens.len() > 1) => {
            "`device_type` takes names or `*`".to_owned()
        }
        DeviceType if directive == DirectiveKind::Set && clause.arguments.len() > 1 => {
            "`device_type` takes one name on `set`".to_owned()
        }
        Gang if is_routine && has_other_keyword(Some("dim")) => "`gang` takes only `dim:` on `routine`".to_owned(),
        Worker | Vector if is_routine && !clause.arguments.is_empty() => {
            format!("`{kind}` takes no argument on `routine`")
        }
        _ => return None,
    })
}

/// Removes the clauses for other device types, and the default clauses that those for this one override (DEV-5).
pub fn select_device_clauses(directive: &mut Directive) {
    let applies_to = |clause: &Clause, device_type: &str| {
        clause.device_types.iter().any(|name| name.trim_prefix("acc_device_").eq_ignore_ascii_case(device_type))
    };
    let mut specific = Vec::new();
    for device_type in ["nvidia", "default", "*"] {
        if specific.is_empty() {
            specific.extend(directive.clauses.iter().filter(|clause| applies_to(clause, device_type)).cloned());
        }
    }
    for clause in &mut specific {
        clause.device_types.clear();
    }
    let kind = directive.kind;
    directive.clauses.retain(|clause| {
        let is_overridden = |other: &Clause| other.kind == clause.kind || find_conflict(kind, clause, other).is_some();
        clause.device_types.is_empty() && !specific.iter().any(is_overridden)
    });
    directive.clauses.append(&mut specific);
}

/// The message if `later` may not appear on one directive with `earlier`.
fn find_conflict(directive: DirectiveKind, earlier: &Clause, later: &Clause) -> Option<String> {
    let shares_device_type = earlier.device_types.is_empty() && later.device_types.is_empty()
        || earlier.device_types.iter().any(|name| later.device_types.contains(name));
    if !shares_device_type {
        return None;
    }
    if earlier.kind == later.kind {
        let is_repeatable = later.kind.get_argument_class() == ArgumentClass::Variable
            || later.kind == Wait
            || later.kind == DeviceType && directive != DirectiveKind::Set;
        return (!is_repeatable).then(|| format!("`{}` appears twice", later.kind));
    }
    let are_both_in = |kinds: &[ClauseKind]| kinds.contains(&earlier.kind) && kinds.contains(&later.kind);
    let has_seq = earlier.kind == Seq || later.kind == Seq;
    let is_conflict = are_both_in(ATOMIC_CLAUSES)
        || are_both_in(&[Seq, Auto, Independent])
        || are_both_in(LEVEL_CLAUSES) && (has_seq || directive == DirectiveKind::Routine);
    is_conflict.then(|| format!("`{}` cannot appear together with `{}`", later.kind, earlier.kind))
}
