//! The context of raising one directive, and the clauses that many directives share.

use hashbrown::HashMap;

use super::cfg::{Statement, find_reachable_blocks, get_normal_successors, get_terminator, redirect_block};
use super::expression::find_constant;
use super::markers::{ArgumentMarkers, DirectiveMarkers};
use super::{Result, create_location, create_position};
use crate::frontend::clang::marker;
use crate::frontend::clang::reader::debug_info::DebugInfo;
use crate::frontend::clang::reader::{LlvmFunction, LlvmGlobal};
use crate::frontend::directive::{Argument, Clause, ClauseKind, Directive, DirectiveKind};
use crate::frontend::source::SourcePosition;
use crate::ir::OpKind::{self, *};
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{Attribute, BlockId, InsertionPoint, Module, OpBuilder, OpId, RegionId, ValueId, acc, cf, keys};

pub struct DirectiveRaiser<'a, 't> {
    pub module: &'a mut Module,
    pub function: &'a LlvmFunction<'t>,
    pub debug_info: &'a DebugInfo<'t>,
    pub globals: &'a HashMap<&'t str, LlvmGlobal>,
    pub directive: &'a Directive,
    pub markers: &'a DirectiveMarkers,
    /// The innermost compute construct that the directive is, or is in.
    pub compute_kind: Option<DirectiveKind>,
    /// A symbol that no other directive of the program has.
    pub unique_name: String,
}

/// An argument of a clause that the program evaluates.
#[derive(Clone, Copy)]
pub struct MarkedArgument<'a> {
    pub clause: &'a Clause,
    pub syntax: &'a Argument,
    pub markers: &'a ArgumentMarkers,
}

/// Appends `element` to the array attribute `key` of `op`.
pub fn append_attribute(module: &mut Module, op: OpId, key: AttributeKey<keys::Array>, element: Attribute) {
    let elements = [module[op].get_attribute(key), &[element]].concat();
    module[op].attributes.insert(key, Attribute::Array(elements));
}

/// Records that the clause with the list `key` applies. The parser has removed the clauses of other device types.
pub fn add_default_device_type(module: &mut Module, op: OpId, key: AttributeKey<keys::Array>) {
    append_attribute(module, op, key, Attribute::create_default_device_type());
}

impl<'a> DirectiveRaiser<'a, '_> {
    pub fn raise_directive(&mut self) -> Result {
        // A directive in dead code has no effect.
        let Some(begin) = self.markers.begin.filter(|&begin| self.is_reachable(begin)) else { return Ok(()) };
        match self.directive.kind {
            DirectiveKind::Atomic => self.raise_atomic(begin),
            DirectiveKind::Declare => self.raise_declare(begin),
            DirectiveKind::EnterData | DirectiveKind::ExitData | DirectiveKind::Update => {
                self.raise_data_directive(begin)
            }
            DirectiveKind::Wait => self.emit_directive_op(AccWait, begin).map(drop),
            DirectiveKind::Init => self.raise_device_directive(AccInit, begin),
            DirectiveKind::Shutdown => self.raise_device_directive(AccShutdown, begin),
            DirectiveKind::Set => self.raise_device_directive(AccSet, begin),
            DirectiveKind::Cache | DirectiveKind::Routine => Ok(()),
            _ => self.raise_construct(begin),
        }
    }

    pub fn is_reachable(&self, op: OpId) -> bool {
        self.module.op(op).parent().is_some()
    }

    /// The region that holds the directive: that of the function, since outer constructs are raised later.
    pub fn get_region(&self) -> RegionId {
        self.module[self.function.op].regions[0]
    }

    /// A builder that inserts before `anchor`, with `position` as the location.
    pub fn create_builder(&mut self, anchor: OpId, position: &SourcePosition) -> OpBuilder<'_> {
        let location = create_location(self.module, position);
        OpBuilder { module: self.module, point: InsertionPoint::Before(anchor), location }
    }

    /// The evaluated arguments of the clauses for which `predicate` is true.
    pub fn list_arguments(&self, predicate: impl Fn(ClauseKind) -> bool) -> Vec<MarkedArgument<'a>> {
        let mut arguments = Vec::new();
        for (index, (clause, syntax)) in marker::iter_arguments(self.directive).enumerate() {
            if let Some(markers) = self.markers.arguments.get(&index).filter(|_| predicate(clause.kind)) {
                arguments.push(MarkedArgument { clause, syntax, markers });
            }
        }
        arguments
    }

    pub fn get_value(&self, argument: MarkedArgument<'_>) -> ValueId {
        self.module[argument.markers.call].operands[2]
    }

    pub fn list_values(&self, kind: ClauseKind) -> Vec<ValueId> {
        self.list_arguments(|other| other == kind).into_iter().map(|argument| self.get_value(argument)).collect()
    }

    pub fn get_positive_constant(&self, argument: MarkedArgument<'_>) -> Result<i64> {
        let message = format!("this argument of `{}` must be a positive constant", argument.clause.kind);
        let constant = find_constant(self.module, self.get_value(argument)).filter(|&value| value > 0);
        constant.ok_or_else(|| argument.syntax.get_position().create_error(message))
    }

    /// Emits the `i1` for the clause `kind`, if it has an argument.
    pub fn emit_condition(&mut self, kind: ClauseKind, anchor: OpId) -> Option<ValueId> {
        let value = *self.list_values(kind).first()?;
        Some(OpBuilder::before(self.module, anchor).emit_integer_conversion(value, 1, false))
    }

    /// Sets the operand `group` of `op` to the values of one clause, with its attributes.
    pub fn set_clause_values(
        &mut self,
        op: OpId,
        group: OperandGroup,
        values: &[ValueId],
        device_types: AttributeKey<keys::Array>,
        segments: Option<AttributeKey<keys::Integers>>,
    ) {
        if values.is_empty() {
            return;
        }
        self.module[op].set_operands(group, values);
        add_default_device_type(self.module, op, device_types);
        if let Some(segments) = segments {
            let sizes = Attribute::DenseArray(self.module.types.intern_integer(32), vec![values.len() as i64]);
            self.module[op].attributes.insert(segments, sizes);
        }
    }

    /// Emits the operation of the directive before `anchor`, with the clauses that name no variable and no level.
    pub fn emit_directive_op(&mut self, kind: OpKind, anchor: OpId) -> Result<OpId> {
        let directive = self.directive;
        let conditions = [(ClauseKind::If, acc::IF_COND), (ClauseKind::SelfCondition, acc::SELF_COND)]
            .map(|(clause, group)| (group, self.emit_condition(clause, anchor)));
        let op = self.create_builder(anchor, &directive.position).emit_op(kind, &[], &[]);
        for (group, condition) in conditions {
            if let Some(condition) = condition {
                self.module[op].set_operands(group, &[condition]);
            }
        }
        for clause in &directive.clauses {
            let attributes = &mut self.module[op].attributes;
            match clause.kind {
                ClauseKind::SelfCondition if clause.arguments.is_empty() => {
                    attributes.insert(acc::SELF, Attribute::Unit)
                }
                ClauseKind::Finalize => attributes.insert(acc::FINALIZE, Attribute::Unit),
                ClauseKind::IfPresent => attributes.insert(acc::IF_PRESENT, Attribute::Unit),
                ClauseKind::Default => {
                    let value = Attribute::from_enum_case("acc.defaultvalue", clause.arguments[0].format_text());
                    attributes.insert(acc::DEFAULT, value);
                }
                _ => {}
            }
        }
        self.add_queue_clauses(op)?;
        Ok(op)
    }

    fn add_queue_clauses(&mut self, op: OpId) -> Result {
        let directive = self.directive;
        // These operations have no `device_type` groups, and so have other operands and attributes.
        let is_ungrouped = matches!(self.module[op].kind, AccEnterData | AccExitData | AccWait);
        match (&self.list_values(ClauseKind::Async)[..], is_ungrouped) {
            _ if !directive.has_clause(ClauseKind::Async) => {}
            ([], true) => self.module[op].attributes.insert(acc::ASYNC, Attribute::Unit),
            ([], false) => add_default_device_type(self.module, op, acc::ASYNC_ONLY),
            (queue, true) => self.module[op].set_operands(acc::ASYNC_OPERAND, queue),
            (queue, false) => self.set_clause_values(op, acc::ASYNC_OPERANDS, queue, acc::ASYNC_DEVICE_TYPES, None),
        }
        let waits: Vec<_> = directive.clauses.iter().filter(|clause| clause.kind == ClauseKind::Wait).collect();
        let has_device = waits.iter().flat_map(|clause| &clause.arguments).any(|argument| argument.keyword.is_some());
        if has_device && waits.len() > 1 {
            return Err(waits[1].position.create_unsupported_error("several `wait` clauses with `devnum`"));
        }
        let values = self.list_values(ClauseKind::Wait);
        match (waits.iter().any(|clause| clause.arguments.is_empty()), is_ungrouped) {
            _ if waits.is_empty() => {}
            (true, true) => self.module[op].attributes.insert(acc::WAIT, Attribute::Unit),
            (true, false) => add_default_device_type(self.module, op, acc::WAIT_ONLY),
            (false, true) => {
                let (device, queues) = values.split_at(usize::from(has_device));
                self.module[op].set_operands(acc::WAIT_DEVNUM, device);
                self.module[op].set_operands(acc::WAIT_OPERANDS, queues);
            }
            (false, false) => {
                self.set_clause_values(
                    op,
                    acc::WAIT_OPERANDS,
                    &values,
                    acc::WAIT_DEVICE_TYPES,
                    Some(acc::WAIT_SEGMENTS),
                );
                append_attribute(self.module, op, acc::HAS_WAIT_DEVNUM, Attribute::Bool(has_device));
            }
        }
        Ok(())
    }

    fn raise_device_directive(&mut self, kind: OpKind, begin: OpId) -> Result {
        let op = self.emit_directive_op(kind, begin)?;
        for (clause, group) in
            [(ClauseKind::DeviceNum, acc::DEVICE_NUM), (ClauseKind::DefaultAsync, acc::DEFAULT_ASYNC)]
        {
            if let [value] = self.list_values(clause)[..] {
                self.module[op].set_operands(group, &[value]);
            }
        }
        for (_, argument) in
            marker::iter_arguments(self.directive).filter(|(clause, _)| clause.kind == ClauseKind::DeviceType)
        {
            let text = argument.format_text();
            let name = match text.trim_prefix("acc_device_") {
                "*" => "star",
                "not_host" => "nvidia",
                name @ ("default" | "host" | "multicore" | "nvidia" | "radeon") => name,
                _ => return Err(argument.get_position().create_unsupported_error(format!("the device type `{text}`"))),
            };
            let device_type = Attribute::from_enum_case("acc.device_type", name);
            if kind == AccSet {
                self.module[op].attributes.insert(acc::DEVICE_TYPE, device_type);
            } else {
                append_attribute(self.module, op, acc::DEVICE_TYPES, device_type);
            }
        }
        Ok(())
    }

    /// The statement of the construct.
    pub fn find_construct_statement(&mut self) -> Result<Statement> {
        let edges = self.markers.find_edges(self.module);
        let [entry, exit] =
            edges.ok_or_else(|| self.directive.position.create_unsupported_error("a construct in this position"))?;
        self.find_statement(entry, exit)
    }

    /// The statement from `entry` to `exit`, which only an exception may leave otherwise. That exit becomes an error.
    pub fn find_statement(&mut self, entry: BlockId, exit: BlockId) -> Result<Statement> {
        let region = self.get_region();
        let statement = Statement::from_edges(self.module, region, entry, exit);
        if statement.escapes.is_empty() {
            return Ok(statement);
        }
        let kind = self.directive.kind;
        let normal_blocks = find_reachable_blocks(self.module, entry, Some(exit), get_normal_successors);
        let failure = self.module.create_block();
        self.module.append_block(region, failure);
        for &block in &statement.escapes {
            let is_inside = |next: &BlockId| *next == exit || statement.blocks.contains(next);
            let terminator = get_terminator(self.module, block);
            let is_return = terminator.kind == FuncReturn;
            if normal_blocks.contains(&block)
                && (is_return || !get_normal_successors(self.module, block).iter().all(is_inside))
            {
                let position = terminator.location.map(|location| create_position(self.module, location));
                let message = format!(
                    "a branch leaves or enters the `{kind}` construct of line {}",
                    self.directive.position.line
                );
                return Err(position.as_ref().unwrap_or(&self.directive.position).create_error(message));
            }
            let terminator = terminator.id;
            if is_return {
                redirect_block(self.module, block, failure);
            }
            for successor in self.module[terminator].successors.iter_mut().filter(|next| !is_inside(next)) {
                *successor = failure;
            }
            // A branch with operands has one successor, which was just replaced.
            if self.module[terminator].kind == CfBr {
                self.module[terminator].operands.clear();
            }
        }
        let location = create_location(self.module, &self.directive.position);
        let mut builder = OpBuilder::at_end(self.module, failure, location);
        let boolean = builder.module.types.intern_integer(1);
        let condition = builder.emit_integer(0, boolean);
        let assertion = builder.emit_op(CfAssert, &[condition], &[]);
        builder.emit_op(LlvmUnreachable, &[], &[]);
        let message = format!("no exception may leave the `{kind}` construct");
        self.module[assertion].attributes.insert(cf::MESSAGE, Attribute::String(message.into()));
        Ok(Statement::from_edges(self.module, region, entry, exit))
    }
}
