//! Checks the invariants that generated statements have by construction, and that the model and the exporters assume.

use crate::testgen::sequence::*;

/// Bounds the addends, so that the sums of a program fit in a 32-bit integer.
const MAX_ADDEND: i64 = 1000;

pub fn is_well_formed(statement: &SequenceStatement) -> bool {
    use ClauseKeyword::*;
    match *statement {
        SequenceStatement::Directive(ref directive) => is_valid_directive(directive),
        SequenceStatement::Call(SequenceCall { actual, offset, declare_clause, .. }) => {
            VariableName::POINTER_TARGETS.contains(&actual)
                && offset <= ARRAY_LEN - DUMMY_LEN
                && matches!(declare_clause, None | Some(Copy | Copyin | Copyout | Create | Present | Deviceptr))
        }
        SequenceStatement::Assign(assignment) => is_valid_assignment(assignment),
        SequenceStatement::Associate { pointer, target } => {
            matches!(pointer, VariableName::P | VariableName::Sp) && VariableName::POINTER_TARGETS.contains(&target)
        }
        SequenceStatement::Print(data) | SequenceStatement::IsPresent(data) => is_valid_array(data),
        SequenceStatement::Memory(MemoryCall { data, .. }) => {
            VariableName::POINTER_TARGETS.contains(&data.name) && is_valid_array(data)
        }
        SequenceStatement::End | SequenceStatement::SetDevice(_) => true,
    }
}

fn is_valid_array(data: DataReference) -> bool {
    let range = data.get_range();
    !data.name.is_record()
        && range.start < range.end
        && data.name.get_full_range().contains(range)
        && !(data.name.is_scalar() && data.section.is_some())
}

fn is_valid_assignment(assignment: ArrayAssignment) -> bool {
    is_valid_array(assignment.data) && (1..=MAX_ADDEND).contains(&assignment.addend)
}

fn is_valid_directive(directive: &SequenceDirective) -> bool {
    let is_valid_queue = |queue| (1..=QUEUE_COUNT).contains(&queue);
    let has_valid_queues = directive.queue.is_none_or(is_valid_queue)
        && !matches!(directive.wait, Some(WaitTarget::Queue(queue)) if !is_valid_queue(queue));
    let has_valid_form = match directive.kind {
        SequenceDirectiveKind::Compute(_, body) => is_valid_assignment(body) && !body.data.name.is_scalar(),
        SequenceDirectiveKind::Wait => directive.wait.is_some() && directive.condition.is_none(),
        SequenceDirectiveKind::Data => {
            !directive.clauses.is_empty() && directive.queue.is_none() && directive.wait.is_none()
        }
        _ => !directive.clauses.is_empty(),
    };
    has_valid_queues && has_valid_form && directive.clauses.iter().all(|clause| is_valid_clause(directive, clause))
}

fn is_valid_clause(directive: &SequenceDirective, clause: &SequenceClause) -> bool {
    use ClauseKeyword::*;
    use SequenceDirectiveKind::*;
    let SequenceClause { keyword, data, modifier } = *clause;
    let is_valid_keyword = match directive.kind {
        Data => !matches!(keyword, Delete | Detach | Deviceptr),
        Compute(..) => !matches!(keyword, Delete | Detach) && (keyword != Deviceptr || data.name == VariableName::X),
        EnterData => matches!(keyword, Copyin | Create | Attach),
        ExitData { .. } => matches!(keyword, Copyout | Delete | Detach),
        Update { .. } => matches!(keyword, Copyin | Copyout) && modifier.is_none() && !data.name.is_record(),
        Wait => false,
    };
    let is_valid_modifier = modifier
        .is_none_or(|modifier| !data.name.is_record() && modifier.applies_to(keyword, directive.kind.is_structured()));
    let is_valid_data = if data.name.is_record() {
        data.section.is_none() && !directive.is_routine_call
    } else {
        is_valid_array(data) && (data.section.is_none() || keyword.is_reference_counted())
    };
    is_valid_keyword && is_valid_modifier && is_valid_data
}
