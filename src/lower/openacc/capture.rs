//! The variables that a compute region uses from outside, and their implicit data attributes (GAP-2, IMP-1 to IMP-8).

use accsim_sim::{Action, ClauseModifiers, Site};
use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::clause::{
    get_data_operands, get_entry_op, get_if_condition, get_variable, is_data_region, is_device_address, is_listed,
    lower_clause, lower_clause_variable, lower_section,
};
use super::path::{AccessPath, find_access_path, find_enclosing_aggregate, is_privatization};
use super::pointer::{TargetSection, create_unsized_section};
use crate::code::{
    AbsentDataPolicy, ArrayView, ClauseCode, ClauseOrigin, ClauseVariable, CodeBuilder, DirectiveCode,
    PortabilityWarning, Result, SectionBounds, Slot,
};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId, Type, TypeKind, ValueDefinition, ValueId, acc, fir, func, source};
use crate::lower::address::get_global_symbol;
use crate::lower::dialects::lower_op;
use crate::lower::linked_module::is_constant_global;
use crate::lower::lowering::Lowering;
use crate::lower::site::SiteRole;
use crate::lower::variable::find_scalar_type;

/// A host variable that a compute region uses, with the SSA values that represent it.
pub struct CapturedVariable {
    pub values: SmallVec<ValueId, 4>,
    pub binding: CaptureBinding,
    /// For a firstprivate pointer, the sections of its target to translate it with, in order.
    pub target_sections: Vec<TargetSection>,
    pub site: Site,
}

pub enum CaptureBinding {
    /// The value is the result of this data entry operation, which is not the construct's own.
    Clause(OpId),
    /// The region uses the device copy.
    Mapped { variable: ClauseVariable, bounds: Vec<SectionBounds>, absent: AbsentDataPolicy },
    /// Each gang has a copy of a scalar. `write_site` is an operation of the region that may modify it.
    Firstprivate { ty: Type, is_optional: bool, write_site: Option<Site> },
}

/// A data clause that is visible to the construct.
struct VisibleClause<'m> {
    entry: Op<'m>,
    path: AccessPath<'m>,
    /// The `if` condition of the clause's construct.
    condition: Slot,
    is_own: bool,
}

/// The users in a region of each value that refers to data, in order of first use.
type UseMap<'m> = IndexMap<ValueId, SmallVec<Op<'m>, 3>, DefaultHashBuilder>;

struct CaptureAnalysis<'m> {
    construct: Op<'m>,
    uses: UseMap<'m>,
    visible: Vec<VisibleClause<'m>>,
    captures: Vec<CapturedVariable>,
    /// The index in `captures` of each firstprivate scalar.
    scalars: Vec<(AccessPath<'m>, usize)>,
    clauses: Vec<ClauseCode>,
}

impl<'m> CaptureAnalysis<'m> {
    fn get_users(&self, value: ValueId) -> &[Op<'m>] {
        self.uses.get(&value).map_or(&[], |users| users)
    }

    /// Whether `value` is the original variable of an inlined reduction recipe.
    fn is_combined(&self, value: ValueId) -> bool {
        let is_target = |(op, name): (Op<'m>, ValueId)| {
            matches!(op.kind, AccReductionCombine | AccReductionCombineRegion) && op.operands[0] == name
        };
        self.list_accesses(value).into_iter().any(is_target)
    }

    /// The operations that use `value` or an alias of it, except those that create an alias.
    fn list_accesses(&self, value: ValueId) -> Vec<(Op<'m>, ValueId)> {
        let mut names = SmallVec::<_, 4>::from([value]);
        let mut accesses = Vec::new();
        while let Some(name) = names.pop() {
            for &user in self.get_users(name) {
                match user.kind {
                    FirDeclare | FirConvert | FirVolatileCast | MemrefCast => names.push(user.results[0]),
                    _ => accesses.push((user, name)),
                }
            }
        }
        accesses
    }
}

fn refers_to_data(lowering: &Lowering<'_, '_>, value: ValueId) -> bool {
    use TypeKind::*;
    matches!(lowering.get_type_kind(value), Pointer { .. } | LlvmPointer(_) | Box { .. } | BoxChar(_) | MemRef { .. })
}

/// Finds the variables that `construct` captures, and appends their implicit clauses to `clauses`.
pub fn find_captures<'m>(
    lowering: &mut Lowering<'_, 'm>,
    construct: Op<'m>,
    entries: &[Op<'m>],
    clauses: &mut Vec<ClauseCode>,
) -> Result<Vec<CapturedVariable>> {
    let (uses, outer) = collect_uses(lowering, construct, entries);
    if outer.is_empty() {
        return Ok(Vec::new());
    }
    let visible = list_visible_clauses(lowering, construct)?;
    let mut region = CaptureAnalysis {
        construct,
        uses,
        visible,
        captures: Vec::new(),
        scalars: Vec::new(),
        clauses: std::mem::take(clauses),
    };
    for value in outer {
        if let Some(op) = lowering
            .module
            .get_defining_op(value)
            .filter(|op| op.ancestors().any(|ancestor| ancestor.id == construct.id))
        {
            hoist_op(lowering, op);
        }
        if !capture_members(lowering, &mut region, value)? {
            capture_value(lowering, &mut region, value)?;
        }
    }
    *clauses = region.clauses;
    Ok(region.captures)
}

fn hoist_op<'m>(lowering: &mut Lowering<'_, 'm>, op: Op<'m>) {
    lower_op(lowering, op);
    lowering.hoisted.insert(op.id);
}

/// The uses of data in `construct`, and those of the used values that are defined by the host.
fn collect_uses<'m>(
    lowering: &Lowering<'_, 'm>,
    construct: Op<'m>,
    entries: &[Op<'m>],
) -> (UseMap<'m>, SmallVec<ValueId, 4>) {
    let mut uses = UseMap::default();
    for reduction in construct
        .get_operands(acc::REDUCTION_OPERANDS)
        .iter()
        .filter_map(|&operand| lowering.module.get_defining_op(operand))
    {
        uses.entry(get_variable(reduction)).or_default().push(reduction);
    }
    construct.walk(&mut |op| {
        let used = match op.kind {
            // GAP-4.
            AccPrivate => &[],
            FirDeclare => &op.operands[..1],
            _ => &op.operands[..],
        };
        used.iter()
            .filter(|&&operand| refers_to_data(lowering, operand))
            .for_each(|&operand| uses.entry(operand).or_default().push(op));
    });
    let is_inside = |op: Op<'_>| op.ancestors().any(|outer| outer.id == construct.id);
    let is_own = |value| {
        entries.iter().any(|entry| entry.results[0] == value)
            || construct.operands.contains(&value) && !get_data_operands(construct).contains(&value)
    };
    let is_outer = |&value: &ValueId| match lowering.module.get_definition(value) {
        ValueDefinition::Result(id) => {
            let op = lowering.module.op(id);
            !(is_own(value) || is_inside(op) && !is_host_global(lowering, op))
        }
        ValueDefinition::Argument(block) => {
            lowering.module.get_parent_op(block).is_none_or(|parent| parent.id != construct.id && !is_inside(parent))
        }
        ValueDefinition::Pending => true,
    };
    let outer = uses.keys().copied().filter(is_outer).collect();
    (uses, outer)
}

/// Whether an operation gives the address of a global variable, and not of a constant.
fn is_host_global<'m>(lowering: &Lowering<'_, 'm>, op: Op<'m>) -> bool {
    if !matches!(op.kind, FirAddressOf | MemrefGetGlobal | LlvmMlirAddressof) {
        return false;
    }
    let global = get_global_symbol(op).and_then(|name| lowering.program.resolve_symbol(op, name));
    global.is_some_and(|global| global.kind != FuncFunc && !is_constant_global(global))
}

/// The data clauses that are visible to `construct`, innermost first.
fn list_visible_clauses<'m>(lowering: &Lowering<'_, 'm>, construct: Op<'m>) -> Result<Vec<VisibleClause<'m>>> {
    let mut visible = Vec::new();
    let mut add = |entry: Op<'m>, condition, is_own| {
        if !matches!(entry.kind, AccDeclareLink | AccFirstprivateMap) {
            let mut path = find_access_path(lowering, get_variable(entry));
            if entry.get_attribute(source::NAMES_PART) {
                path.remove_part();
            }
            visible.push(VisibleClause { entry, path, condition, is_own });
        }
    };
    for outer in std::iter::once(construct).chain(construct.ancestors()).filter(|&op| is_data_region(op)) {
        let is_own = outer.id == construct.id;
        let condition = if is_own { Slot::ONE } else { get_if_condition(lowering, outer) };
        for &operand in get_data_operands(outer) {
            add(get_entry_op(lowering, operand)?, condition, is_own);
        }
    }
    lowering.declare_regions.iter().for_each(|&(entry, _)| add(entry, Slot::ONE, false));
    Ok(visible)
}

/// Captures the members of `value` that visible clauses name, instead of `value` itself (AMB-3).
///
/// Returns whether the region has no other use of `value`.
fn capture_members<'m>(
    lowering: &mut Lowering<'_, 'm>,
    region: &mut CaptureAnalysis<'m>,
    value: ValueId,
) -> Result<bool> {
    let path = find_access_path(lowering, value);
    if region.visible.iter().any(|clause| clause.path.contains_path(&path))
        || !region.visible.iter().any(|clause| path.contains_path(&clause.path))
    {
        return Ok(false);
    }
    // A pointer gets a private copy instead. Nor can the host load a pointer that the region assigns.
    let is_assigned = |(&address, users): (&ValueId, &SmallVec<Op<'m>, 3>)| {
        users.iter().any(|user| user.kind == LlvmStore && user.operands[1] == address) && {
            let stored = find_access_path(lowering, address);
            stored.contains_path(&path) && path.contains_path(&stored)
        }
    };
    let has_target_clause = region.visible.iter().any(|clause| clause.path.is_target_of(&path));
    if has_target_clause && find_scalar_type(lowering, value).is_some() || region.uses.iter().any(is_assigned) {
        return Ok(false);
    }
    let mut are_all_captured = true;
    for user in region.get_users(value).to_vec() {
        let step = matches!(
            user.kind,
            FirCoordinateOf | FirLoad | FirBoxAddr | FirConvert | FirDeclare | LlvmGetelementptr | LlvmLoad
        ) && user.operands.len() == 1
            && refers_to_data(lowering, user.results[0]);
        let part = step.then(|| find_access_path(lowering, user.results[0]));
        match part.filter(|part| region.visible.iter().any(|clause| part.contains_path(&clause.path))) {
            Some(part) if region.visible.iter().any(|clause| clause.path.contains_path(&part)) => {
                hoist_op(lowering, user);
                capture_value(lowering, region, user.results[0])?;
            }
            Some(_) => {
                hoist_op(lowering, user);
                if !capture_members(lowering, region, user.results[0])? {
                    lowering.hoisted.remove(&user.id);
                    are_all_captured = false;
                }
            }
            None => are_all_captured = false,
        }
    }
    Ok(are_all_captured)
}

fn capture_value<'m>(lowering: &mut Lowering<'_, 'm>, region: &mut CaptureAnalysis<'m>, value: ValueId) -> Result {
    let construct = region.construct;
    let path = find_access_path(lowering, value);
    if let Some(entry) = lowering.module.get_defining_op(value)
        && entry.kind.is_data_entry()
        && (is_listed(lowering, entry) || is_privatization(entry) || entry.kind == AccFirstprivateMap)
    {
        let site = lowering.create_site(entry, SiteRole::Operation);
        region.captures.push(CapturedVariable {
            values: SmallVec::from([value]),
            binding: CaptureBinding::Clause(entry.id),
            target_sections: Vec::new(),
            site,
        });
        return Ok(());
    }
    // An element or a member whose address is computed outside the region is part of an aggregate (IMP-3).
    let aggregate = find_enclosing_aggregate(lowering, value);
    let scalar_type = find_scalar_type(lowering, value).filter(|_| aggregate.is_none());
    let visible = region.visible.iter().filter(|clause| clause.path.maps_path(&path));
    let visible = visible.clone().find(|clause| clause.condition == Slot::ONE).or(visible.clone().next());
    if visible.is_some_and(|clause| clause.condition == Slot::ONE && is_device_address(lowering, clause.entry)) {
        return Ok(());
    }
    let declared = path.declared.filter(|&(clause, visible)| visible && clause != "acc_declare_link");
    let has_default_attribute = visible.is_none() && declared.is_none();
    if has_default_attribute
        && lowering.program.options.is_strict
        && needs_implicit_clause(lowering, region, value, &path)
    {
        return Ok(());
    }
    if let Some(ty) = scalar_type.filter(|&ty| matches!(lowering.types[ty], TypeKind::LlvmPointer(_))) {
        let is_device_pointer = declared.is_some_and(|(clause, _)| clause == "acc_deviceptr");
        if has_default_attribute || is_device_pointer {
            let sections = if is_device_pointer { Vec::new() } else { list_target_sections(lowering, region, &path)? };
            capture_firstprivate(lowering, region, value, ty, path, sections);
            return Ok(());
        }
    }
    let is_copied =
        || construct.kind == AccKernels || construct.get_attribute(source::COMPUTE_REGION) || region.is_combined(value);
    if let Some(ty) = scalar_type.filter(|_| has_default_attribute && !is_copied()) {
        let reduction =
            region.list_accesses(value).into_iter().map(|access| access.0).find(|user| user.kind == AccReduction);
        let inner = reduction.filter(|&reduction| needs_clause(construct, reduction));
        if let Some(reduction) = inner {
            lowering.with_op(reduction, |lowering| {
                lowering.emit_directive(DirectiveCode::Warn(PortabilityWarning::ReductionWithoutClause))
            });
        }
        // IMP-8: as in LLVM, only a scalar that the region does nothing else with is copied out.
        let only_reduced = || region.list_accesses(value).iter().all(|access| access.0.kind == AccReduction);
        if reduction.is_none() || inner.is_some() && !only_reduced() {
            capture_firstprivate(lowering, region, value, ty, path, Vec::new());
            return Ok(());
        }
    }

    let is_present = scalar_type.is_none() && is_default_present(construct);
    let action = if is_present { Action::Present } else { Action::Copy };
    let mut variable = lower_clause_variable(lowering, value, None)?;
    let site = lowering.create_site(construct, SiteRole::Implicit(value, Some(action)));
    let mapped_variable = match aggregate {
        Some(aggregate) if visible.is_none() => lower_clause_variable(lowering, aggregate, None)?,
        _ => variable.clone(),
    };
    let implicit_clause = |implicit| ClauseCode {
        action,
        modifiers: ClauseModifiers::default(),
        variable: mapped_variable.clone(),
        bounds: Vec::new(),
        pointer: None,
        origin: implicit,
        site,
    };
    let mut bounds = Vec::new();
    let mut absent = AbsentDataPolicy::Keep;
    match visible {
        Some(visible) => {
            if visible.condition != Slot::ONE {
                let skipped = lowering.create_site(visible.entry, SiteRole::Operation);
                region.clauses.push(implicit_clause(ClauseOrigin::ImplicitUnless(visible.condition, skipped)));
            }
            if path.contains_path(&visible.path) {
                let clause_variable;
                (clause_variable, bounds) = lower_section(lowering, visible.entry)?;
                // An opaque pointer has only the layout that the clause gives it.
                if *lowering.get_type_kind(value) == TypeKind::LlvmPointer(None)
                    && let ClauseVariable::Data { view, .. } | ClauseVariable::PointerArray { view, .. } =
                        clause_variable
                {
                    let rank = lowering.intern_unsigned(view.dimensions.len() as u64);
                    variable =
                        ClauseVariable::Data { view: ArrayView { base: lowering.get_slot(value), ..view }, rank };
                }
            }
            let is_pointer = scalar_type.is_some_and(|ty| lowering.types[ty] == TypeKind::LlvmPointer(None));
            if is_pointer && visible.entry.kind == AccPresent && path.declared.is_none() {
                absent = AbsentDataPolicy::TranslatePointer;
            } else if !matches!(visible.entry.kind, AccNocreate | AccDeviceptr | AccAttach | AccGetdeviceptr) {
                absent =
                    if path.declared.is_some() { AbsentDataPolicy::Declared } else { AbsentDataPolicy::NotPresent };
            }
        }
        None if declared.is_some() => absent = AbsentDataPolicy::Declared,
        // Compilers pass such a scalar by value, so the host may change it while the kernel is queued.
        None if scalar_type.is_some() && find_writer(lowering, region, value).is_none() => {
            absent = AbsentDataPolicy::Copy
        }
        None if scalar_type.is_none() && has_only_inquiry_uses(lowering, region, value) => {}
        None if is_host_link(lowering, value) => absent = AbsentDataPolicy::Copy,
        None => {
            region.clauses.push(implicit_clause(ClauseOrigin::Implicit));
            attach_members(lowering, region, &path)?;
        }
    }
    region.captures.push(CapturedVariable {
        values: SmallVec::from([value]),
        binding: CaptureBinding::Mapped { variable, bounds, absent },
        target_sections: Vec::new(),
        site,
    });
    Ok(())
}

/// Whether `value`, which no visible clause maps, is accessible on the device only through an implicit clause.
fn needs_implicit_clause<'m>(
    lowering: &Lowering<'_, 'm>,
    region: &CaptureAnalysis<'m>,
    value: ValueId,
    path: &AccessPath<'m>,
) -> bool {
    // A `reduction` clause on the construct implies `copy` (IMP-7).
    let reductions = region.construct.get_operands(acc::REDUCTION_OPERANDS);
    let is_reduced =
        region.get_users(value).iter().any(|user| user.kind == AccReduction && reductions.contains(&user.results[0]));
    !(is_reduced
        || region.is_combined(value)
        || region.visible.iter().any(|clause| clause.path.is_target_of(path))
        || has_only_inquiry_uses(lowering, region, value)
        || is_host_link(lowering, value))
}

/// The sections whose presence gives the pointer at `path` a device address (IMP-12).
///
/// The pointer may have changed since a visible clause named its target, so any other mapping of its target counts too.
fn list_target_sections<'m>(
    lowering: &mut Lowering<'_, 'm>,
    region: &CaptureAnalysis<'m>,
    path: &AccessPath<'m>,
) -> Result<Vec<TargetSection>> {
    let mut sections = Vec::new();
    if let Some(clause) = region.visible.iter().find(|clause| clause.path.is_target_of(path)) {
        if clause.entry.kind == AccDeviceptr && clause.condition == Slot::ONE {
            return Ok(sections);
        }
        if let (ClauseVariable::Data { view, .. } | ClauseVariable::PointerArray { view, .. }, bounds) =
            lower_section(lowering, clause.entry)?
        {
            sections.push((view, bounds));
        }
        if clause.entry.kind == AccNocreate {
            return Ok(sections);
        }
    }
    sections.push(create_unsized_section(lowering));
    Ok(sections)
}

/// Whether the region needs a variable's shape or presence, and neither its data nor its address (IMP-2).
fn has_only_inquiry_uses<'m>(lowering: &Lowering<'_, 'm>, region: &CaptureAnalysis<'m>, value: ValueId) -> bool {
    region.list_accesses(value).into_iter().all(|(op, _)| match op.kind {
        FirBoxDims | FirBoxElesize | FirBoxRank | FirBoxTotalElements | FirIsPresent | FirBoxcharLen => true,
        FirLoad if matches!(lowering.get_type_kind(op.results[0]), TypeKind::Box { .. }) => {
            has_only_inquiry_uses(lowering, region, op.results[0])
        }
        _ => false,
    })
}

/// An operation of the region that may change a variable.
fn find_writer<'m>(lowering: &Lowering<'_, 'm>, region: &CaptureAnalysis<'m>, value: ValueId) -> Option<Op<'m>> {
    let only_reads = |&(op, name): &(Op<'m>, ValueId)| match op.kind {
        FirLoad | MemrefLoad | LlvmLoad | FirIsPresent | AccFirstprivate | AccCache => true,
        AccAtomicRead => op.operands[0] == name,
        FirCall => {
            op.operands.iter().enumerate().all(|(at, &operand)| operand != name || is_intent_in(lowering, op, at))
        }
        _ => false,
    };
    region.list_accesses(value).into_iter().find(|access| !only_reads(access)).map(|access| access.0)
}

fn is_intent_in<'m>(lowering: &Lowering<'_, 'm>, call: Op<'m>, position: usize) -> bool {
    let declaration = || {
        let callee = lowering.program.resolve_symbol(call, call.get_attribute(func::CALLEE)?)?;
        let dummy = lowering.module[*callee.region(0).first()?].arguments.get(position)?;
        callee.children().find(|op| op.kind == FirDeclare && op.operands[0] == *dummy)
    };
    declaration().is_some_and(|declaration| declaration.get_attribute(fir::VARIABLE_FLAGS).contains("intent_in"))
}

/// Whether `value` is the tuple of host-associated variables that an internal procedure receives.
fn is_host_link(lowering: &Lowering<'_, '_>, value: ValueId) -> bool {
    lowering
        .types
        .get_pointee(lowering.type_of(value))
        .is_some_and(|ty| matches!(lowering.types[ty], TypeKind::Tuple(_)))
}

/// Attaches the members that enclosing clauses name to a parent that is mapped implicitly (AMB-3).
fn attach_members<'m>(
    lowering: &mut Lowering<'_, 'm>,
    region: &mut CaptureAnalysis<'m>,
    parent: &AccessPath<'m>,
) -> Result {
    for member in region.visible.iter().filter(|clause| !clause.is_own && parent.contains_path(&clause.path)) {
        let is_c_pointer =
            member.path.is_target_of_member(parent) && member.entry.get_operand(acc::VAR_PTR_PTR).is_some();
        if is_c_pointer
            || matches!(
                lower_clause_variable(lowering, get_variable(member.entry), None)?,
                ClauseVariable::Descriptor(_)
            )
        {
            region.clauses.push(lower_clause(lowering, member.entry, Action::Attach)?);
        }
    }
    Ok(())
}

fn capture_firstprivate<'m>(
    lowering: &mut Lowering<'_, 'm>,
    region: &mut CaptureAnalysis<'m>,
    value: ValueId,
    ty: Type,
    path: AccessPath<'m>,
    target_sections: Vec<TargetSection>,
) {
    let writer = find_writer(lowering, region, value).map(|writer| lowering.create_site(writer, SiteRole::Operation));
    let matching_scalar =
        region.scalars.iter().find(|(other, _)| other.contains_path(&path) && path.contains_path(other));
    if let Some(capture) = matching_scalar.map(|&(_, position)| &mut region.captures[position])
        && let CaptureBinding::Firstprivate { ty: known, write_site, .. } = &mut capture.binding
        && *known == ty
    {
        *write_site = write_site.or(writer);
        capture.values.push(value);
        return;
    }
    let site = lowering.create_site(region.construct, SiteRole::Implicit(value, None));
    let binding = CaptureBinding::Firstprivate { ty, is_optional: path.is_optional, write_site: writer };
    region.scalars.push((path, region.captures.len()));
    region.captures.push(CapturedVariable { values: SmallVec::from([value]), binding, target_sections, site });
}

/// Whether `default(present)` applies to `construct` (IMP-1).
fn is_default_present(construct: Op<'_>) -> bool {
    let mut constructs = std::iter::once(construct).chain(construct.ancestors());
    constructs.find_map(|op| op.get_attribute(acc::DEFAULT)) == Some("present")
}

/// Whether a reduction is on an inner loop of `parallel` or `serial` (IMP-8).
fn needs_clause(construct: Op<'_>, reduction: Op<'_>) -> bool {
    let is_nested = reduction.ancestors().any(|op| op.id == construct.id);
    let combined = construct.get_attribute(acc::COMBINED) && reduction.parent().is_some_and(|op| op.id == construct.id);
    construct.kind != AccKernels && is_nested && !combined
}
