//! Adds the two loop attributes that LLVM 22 requires and earlier releases omit.

use crate::ir::OpKind::*;
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, LlvmRelease, Module, Op, OpId, SyntaxUpgrade, acc};

pub(super) fn complete_loop_attributes(module: &mut Module, id: OpId) {
    let op = module.op(id);
    let none = Attribute::create_default_device_type();
    let has_mode = ["seq", "independent", "auto_"].iter().any(|mode| op.attributes.get_array(mode).contains(&none));
    // The specification's defaults (2.9.6, 2.9.7).
    let mode = match op.ancestors().map(|outer| outer.kind).find(|kind| kind.is_compute_construct()) {
        Some(AccKernels) => "auto_",
        Some(AccSerial) if !op.has_level_clause() => "seq",
        _ => "independent",
    };
    let holds_loop = op.get_attribute(acc::UNSTRUCTURED)
        || !op.get_operands(acc::LOWERBOUND).is_empty()
        || contains_collapsed_nest(op);

    let location = op.location;
    if !has_mode {
        module[id].attributes.push(mode, none);
        let form = "a loop that is not marked `seq`, `independent` or `auto_`";
        module.upgrades.push(SyntaxUpgrade { location, form, last_release: LlvmRelease::Llvm19 });
    }
    if !holds_loop {
        module[id].attributes.set("unstructured", Attribute::Unit);
        let form = "an `acc.loop` that has no `control`, and lacks a nest of as many loops as it collapses";
        module.upgrades.push(SyntaxUpgrade { location, form, last_release: LlvmRelease::Llvm19 });
    }
}

/// Whether the first loops inside an `acc.loop` nest as deep as its `collapse` says.
fn contains_collapsed_nest(op: Op<'_>) -> bool {
    let mut missing = op.get_attribute(acc::COLLAPSE).iter().filter_map(Attribute::as_integer).max().unwrap_or(1);
    let mut innermost = Some(op.id);
    op.walk(&mut |inner| {
        // An operation of an unknown dialect may be a loop.
        let is_loop = |op: &Op<'_>| op.kind.is_loop() || op.kind == Unknown && !op.regions.is_empty();
        if missing > 0 && innermost.is_some() && is_loop(&inner) {
            innermost = (inner.ancestors().find(is_loop).map(|outer| outer.id) == innermost).then_some(inner.id);
            missing -= 1;
        }
    });
    missing <= 0 && innermost.is_some()
}
