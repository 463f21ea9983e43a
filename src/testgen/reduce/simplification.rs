//! The simpler variants of a statement.

use crate::testgen::sequence::*;

pub fn map_data_references(
    statements: &[SequenceStatement],
    modify: impl Fn(&mut DataReference),
) -> Vec<SequenceStatement> {
    let mut statements = statements.to_vec();
    for statement in &mut statements {
        match statement {
            SequenceStatement::Directive(directive) => {
                for clause in &mut directive.clauses {
                    modify(&mut clause.data);
                }
                if let SequenceDirectiveKind::Compute(_, body) = &mut directive.kind {
                    modify(&mut body.data);
                }
                if let Some(scalar) = &mut directive.kernel.scalar {
                    let mut data = scalar.name.into();
                    modify(&mut data);
                    scalar.name = data.name;
                }
            }
            SequenceStatement::Assign(ArrayAssignment { data, .. })
            | SequenceStatement::Print(data)
            | SequenceStatement::IsPresent(data)
            | SequenceStatement::Memory(MemoryCall { data, .. }) => modify(data),
            _ => {}
        }
    }
    statements
}

fn make_constant(condition: Condition) -> Condition {
    Condition { is_variable: false, ..condition }
}

/// Returns the variants of `kernel` that lack some options, the simplest first.
fn list_kernel_simplifications(kernel: KernelOptions) -> Vec<KernelOptions> {
    let defaults = KernelOptions::default();
    let control = kernel.control;
    let controls = [
        defaults.control,
        LoopControl { step: 1, ..control },
        LoopControl { step: control.step.signum(), ..control },
        LoopControl { has_variable_step: false, ..control },
        LoopControl { is_inclusive: false, ..control },
        LoopControl { is_empty: false, ..control },
    ];
    let mut variants = vec![
        defaults,
        KernelOptions { scalar: None, is_firstprivate: false, ..kernel },
        KernelOptions { is_firstprivate: false, ..kernel },
        KernelOptions { schedule: None, levels: defaults.levels, launch_sizes: defaults.launch_sizes, ..kernel },
        KernelOptions { schedule: None, ..kernel },
        KernelOptions { launch_sizes: defaults.launch_sizes, ..kernel },
        KernelOptions { is_separate: false, ..kernel },
        KernelOptions { default: None, ..kernel },
        KernelOptions { device_type: None, ..kernel },
        KernelOptions { self_condition: None, ..kernel },
        KernelOptions { self_condition: kernel.self_condition.map(make_constant), ..kernel },
        KernelOptions { nest: None, ..kernel },
    ];
    if let Some(scalar) = kernel.scalar.filter(|_| kernel.is_firstprivate) {
        let scalar = Some(ScalarUse { operation: ScalarOperation::Private, ..scalar });
        variants.push(KernelOptions { scalar, is_firstprivate: false, ..kernel });
    }
    variants.extend(controls.map(|control| KernelOptions { control, ..kernel }));
    variants.extend(kernel.levels.iter().map(|level| KernelOptions { levels: kernel.levels - level, ..kernel }));
    if let Some(LoopNest::Tile { count: 2.., sizes }) = kernel.nest {
        for size in sizes {
            variants.push(KernelOptions { nest: Some(LoopNest::Tile { count: 1, sizes: [size, 0, 0] }), ..kernel });
        }
    }
    variants
}

/// Returns the variants of `statement` that lack one section, clause or modifier.
pub fn list_simplifications(statement: &SequenceStatement) -> Vec<SequenceStatement> {
    use SequenceDirectiveKind::*;
    let mut variants = map_data_references(std::slice::from_ref(statement), |data| data.section = None);
    match statement {
        &SequenceStatement::Call(call) => {
            variants.push(SequenceStatement::Call(SequenceCall { declare_clause: None, ..call }));
            for host_data in [None, call.host_data.and(Some(HostData::default()))] {
                variants.push(SequenceStatement::Call(SequenceCall { host_data, ..call }));
            }
        }
        SequenceStatement::Directive(directive) => {
            let mut add_variant = |modify: &dyn Fn(&mut SequenceDirective)| {
                let mut variant = directive.clone();
                modify(&mut variant);
                variants.push(SequenceStatement::Directive(variant));
            };
            for kernel in list_kernel_simplifications(directive.kernel) {
                add_variant(&|variant| variant.kernel = kernel);
            }
            add_variant(&|variant| variant.condition = None);
            add_variant(&|variant| variant.condition = variant.condition.map(make_constant));
            add_variant(&|variant| variant.queue = None);
            add_variant(&|variant| variant.is_routine_call = false);
            if directive.kind != Wait {
                add_variant(&|variant| variant.wait = None);
            }
            let simplest_kind = match directive.kind {
                Compute(_, body) => Compute(ComputeConstruct::Parallel, body),
                ExitData { .. } => ExitData { finalize: false },
                Update { .. } => Update { if_present: false },
                kind => kind,
            };
            add_variant(&|variant| variant.kind = simplest_kind);
            for index in 0..directive.clauses.len() {
                add_variant(&|variant| variant.clauses[index].modifier = None);
                if directive.clauses.len() > 1 || matches!(directive.kind, Compute(..)) {
                    add_variant(&|variant| _ = variant.clauses.remove(index));
                }
            }
        }
        _ => {}
    }
    variants.retain(|variant| variant != statement);
    variants
}
