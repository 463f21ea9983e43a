//! Parses one operation, in custom or generic form.

use smallvec::SmallVec;

use super::cursor::TextPosition;
use super::error::Result;
use super::names::ValueName;
use super::parser::{OperationState, Parser};
use super::upgrade::{self, GroupedOperands, Upgrader};
use super::{SyntaxError, defaults, format};
use crate::ir::by_name::{AttributesByName, OperandsByName};
use crate::ir::{
    Attribute, BlockId, LlvmRelease, OpId, OpKind, Operation, SyntaxUpgrade, Type, TypeClass, TypeConstraint, TypeKind,
    aliases, llvm,
};

impl<'t> Parser<'t, '_> {
    /// Parses an operation, and appends it to `block` with any operations that its upgrade adds.
    pub fn parse_operation(&mut self, block: BlockId) -> Result<()> {
        let start = self.text.at;
        let first = self.module[block].operations().len();
        let names = self.parse_result_names()?;
        let mut state = if self.text.peek() == b'"' { self.parse_generic_form()? } else { self.parse_custom_form()? };
        let exits = self.finish_operation(block, &mut state)?;
        self.check_value_types(&state)?;
        let op = self.create_operation(state, &names, start)?;
        std::iter::once(op).chain(exits).for_each(|op| self.module.append_op(block, op));
        let new = SmallVec::<OpId, 4>::from(&self.module[block].operations()[first..]);
        self.parse_trailing_location(&new)
    }

    /// `%a, %b:2 =`.
    fn parse_result_names(&mut self) -> Result<SmallVec<(ValueName<'t>, u32), 1>> {
        let mut names = SmallVec::new();
        while self.text.peek() == b'%' {
            names.push((self.parse_value_name()?, if self.text.eat(":") { self.text.parse_integer()? } else { 1 }));
            if !self.text.eat(",") {
                self.text.expect("=")?;
                break;
            }
        }
        Ok(names)
    }

    fn create_operation_state(&mut self, name: &str, at: TextPosition) -> Result<OperationState<'t>> {
        let own_kind = OpKind::from_name(name).or_else(|| upgrade::find_renamed_kind(name));
        let kind = own_kind.or_else(|| aliases::find_alias_kind(name)).unwrap_or(OpKind::Unknown);
        let mut operation = Operation::new(kind, Some(self.create_location(at)));
        operation.unknown_name = own_kind.is_none().then(|| name.into());
        Ok(OperationState {
            at,
            operation,
            results: Vec::new(),
            operands: Vec::new(),
            arguments: Vec::new(),
            generic: false,
        })
    }

    fn parse_custom_form(&mut self) -> Result<OperationState<'t>> {
        let start = self.text.at;
        let name = match self.text.parse_word().map_err(|_| self.text.create_expected_error("an operation"))? {
            "module" => "builtin.module",
            "unrealized_conversion_cast" => "builtin.unrealized_conversion_cast",
            "return" => "func.return",
            "call" => "func.call",
            "call_indirect" => "func.call_indirect",
            "constant" if self.text.peek() == b'@' => "func.constant",
            name => name,
        };
        let standard_kind = upgrade::find_standard_kind(name);
        let mut state = self.create_operation_state(standard_kind.map_or(name, |kind| kind.name()), start)?;
        if standard_kind.is_some() {
            let form = "an operation with no dialect prefix";
            self.module.upgrades.push(SyntaxUpgrade {
                location: state.operation.location,
                form,
                last_release: LlvmRelease::Llvm12,
            });
        }
        if name.starts_with("llvm.intr.") && self.text.peek() == b'(' {
            return self.parse_intrinsic(state);
        }
        let form =
            format::get_compiled_form(&state.operation).ok_or_else(|| self.create_custom_form_error(name, start))?;
        self.parse_elements(&mut state, form).map_err(|error| self.refine_form_error(&state, error))?;
        Ok(state)
    }

    /// `(OPERANDS) ATTRIBUTES : TYPES`. A store has `VALUE, MASK into POINTER` in place of a function type.
    fn parse_intrinsic(&mut self, mut state: OperationState<'t>) -> Result<OperationState<'t>> {
        state.generic = true;
        let names = self.parse_list("(", ")", Self::parse_value_name)?;
        self.text.eat(",");
        self.parse_attribute_list(&mut state, "")?;
        self.text.expect(":")?;
        if self.text.peek() == b'(' {
            return self.parse_signature_types(state, names);
        }
        self.parse_separated(Self::parse_type)?;
        self.text.expect_keyword("into")?;
        self.parse_type()?;
        state.operation.operands =
            names.into_iter().map(|name| self.resolve_value(name, None)).collect::<Result<_>>()?;
        Ok(state)
    }

    fn create_custom_form_error(&self, name: &str, at: TextPosition) -> Box<SyntaxError> {
        match name.split_once('.') {
            None => self.text.create_error_at(at, format!("expected an operation, found `{name}`")),
            Some(_) if self.text.is_at_end() => self.text.create_error_at(at, format!("the text ends at `{name}`")),
            Some(("builtin" | "cf" | "complex" | "func" | "index" | "math" | "scf", _)) => {
                self.text.create_error_at(at, format!("LLVM 22 has no operation `{name}`"))
            }
            Some(("acc", _)) => self.text.create_error_at(at, format!("LLVM 24 has no operation `{name}`")),
            Some(_) => self.text.create_unsupported_error(at, format!("the operation `{name}` is not supported")),
        }
    }

    fn parse_generic_form(&mut self) -> Result<OperationState<'t>> {
        let start = self.text.at;
        let name = self.text.parse_string()?;
        let mut state = self.create_operation_state(&String::from_utf8_lossy(&name), start)?;
        state.generic = true;
        let operation = &mut state.operation;
        let names = self.parse_list("(", ")", Self::parse_value_name)?;
        if self.text.peek() == b'[' {
            operation.successors = self.parse_list("[", "]", Self::parse_successor)?.into();
        }
        if self.text.peek() == b'<' {
            self.parse_in_angle_brackets(|p| p.parse_dictionary(&mut operation.attributes))?;
        }
        if self.text.peek() == b'(' {
            let kind = operation.kind;
            operation.regions = self.parse_list("(", ")", |p| p.parse_region(kind, &[]))?.into();
        }
        if self.text.peek() == b'{' {
            self.parse_dictionary(&mut operation.attributes)?;
        }
        self.text.expect(":")?;
        self.parse_signature_types(state, names)
    }

    /// Parses the function type of an operation whose operands have these `names`.
    fn parse_signature_types(
        &mut self,
        mut state: OperationState<'t>,
        names: Vec<ValueName<'t>>,
    ) -> Result<OperationState<'t>> {
        let signature = self.text.at;
        let inputs;
        (inputs, state.results) = self.parse_function_type()?;
        if inputs.len() != names.len() {
            let message = format!("there are {} operands, but {} types", names.len(), inputs.len());
            return Err(self.text.create_error_at(signature, message));
        }
        for (name, ty) in names.into_iter().zip(inputs) {
            state.operation.operands.push(self.resolve_value(name, Some(ty))?);
        }
        Ok(state)
    }

    /// Converts an operation to the internal form. Returns the operations to append after it.
    fn finish_operation(&mut self, block: BlockId, state: &mut OperationState<'t>) -> Result<Vec<OpId>> {
        let OperationState { at, operation, generic, .. } = state;
        let mut exits = Vec::new();
        if !*generic || !operation.segments.is_empty() {
            let (mut operands, is_old) = match generic {
                true => self.split_segments(operation).map_err(|message| self.text.create_error_at(*at, message))?,
                false => {
                    let values =
                        state.operands.iter().map(|&(group, name)| Ok((group, self.resolve_value(name, None)?)));
                    (values.collect::<Result<_>>()?, true)
                }
            };
            upgrade::convert_newer_clauses(self, operation, &mut operands);
            let mut upgrader = Upgrader { module: self.module, block, operation, operands: &mut operands, exits };
            upgrader.upgrade_operation().map_err(|message| self.text.create_error_at(*at, message))?;
            if is_old {
                upgrader.add_default_device_types();
            }
            exits = upgrader.exits;
            assemble_operands(operation, operands).map_err(|message| self.text.create_error_at(*at, message))?;
        } else if operation.kind == OpKind::AccRoutine {
            let mut upgrader =
                Upgrader { module: self.module, block, operation, operands: &mut Vec::new(), exits: Vec::new() };
            upgrader.upgrade_operation().map_err(|message| self.text.create_error_at(*at, message))?;
        }
        defaults::normalize_attributes(self.module, operation);
        defaults::complete_regions(self.module, operation);
        if !*generic && state.results.is_empty() {
            state.results = self.infer_result_types(&state.operation);
        }
        if state.operation.kind == OpKind::LlvmAlloca && state.operation.attributes.find(llvm::ELEMENT_TYPE).is_none() {
            let pointee = state.results.first().and_then(|&ty| self.module.types.get_pointee(ty));
            pointee.into_iter().for_each(|ty| state.set_attribute("elem_type", Attribute::Type(ty)));
        }
        Ok(exits)
    }

    /// The operands of a generic form with their groups, and whether these are an older release's.
    fn split_segments(
        &mut self,
        operation: &mut Operation,
    ) -> std::result::Result<(GroupedOperands, bool), &'static str> {
        let renamed = operation.attributes.rename("operand_segment_sizes", "operandSegmentSizes");
        let sizes = match operation.attributes.remove("operandSegmentSizes") {
            Some(Attribute::DenseArray(_, sizes)) => sizes,
            None => vec![0; operation.segments.len()],
            Some(_) => return Err("`operandSegmentSizes` must be a dense array"),
        };
        let old = match (operation.kind, renamed, &sizes[..]) {
            // The segment count does not distinguish April 2023's order from the current one.
            (OpKind::AccDelete | OpKind::AccDetach, true, [_, _, _]) => Some(vec!["var", "accVar", "bounds"]),
            _ => upgrade::find_legacy_layout(operation.kind, sizes.len()),
        };
        let newer = upgrade::find_newer_layout(operation.kind, sizes.len());
        if let Some((_, first_release)) = newer {
            self.record_newer_syntax(operation, "this list of operand groups", first_release);
        }
        let groups = old.as_deref().or(newer.map(|layout| layout.0)).unwrap_or(operation.kind.operand_groups());
        let total = sizes.iter().try_fold(0usize, |total, &size| total.checked_add(size.try_into().ok()?));
        // FIR's operations have only gained groups at the end.
        let fits = sizes.len() == groups.len() || sizes.len() < groups.len() && operation.name().contains("fir.");
        if !fits || total != Some(operation.operands.len()) {
            return Err("`operandSegmentSizes` does not fit this operation and its operands");
        }
        if old.is_some() {
            let until = if renamed { LlvmRelease::Llvm17 } else { LlvmRelease::Llvm19 };
            self.module.upgrades.push(SyntaxUpgrade {
                location: operation.location,
                form: "this list of operand groups",
                last_release: until,
            });
        }
        let names = groups.iter().zip(sizes).flat_map(|(&group, size)| std::iter::repeat_n(group, size as usize));
        Ok((names.zip(operation.operands.drain(..)).collect(), old.is_some() || renamed))
    }

    /// The types of the results that a custom form leaves out, as far as they follow from the operands.
    fn infer_result_types(&mut self, operation: &Operation) -> Vec<Type> {
        let signature = operation.kind.signature();
        let operand = |index: usize| operation.get_named_operands(signature.operands[index].name).first().copied();
        let infer = |constraint| {
            let kind = match constraint {
                TypeConstraint::Derived(how, from) => {
                    self.module.types.intern_integer(1);
                    // The verifier rejects the operand.
                    how.derive_type(&self.module.types, self.module.type_of(operand(from)?)).unwrap_or(TypeKind::None)
                }
                TypeConstraint::Class(TypeClass::I1) => TypeKind::I1,
                TypeConstraint::Class(TypeClass::Index) => TypeKind::Index,
                TypeConstraint::Class(TypeClass::Bounds) => TypeKind::DataBounds,
                TypeConstraint::Class(TypeClass::Token) => TypeKind::DeclareToken,
                // A load through a typed pointer.
                _ if operation.kind == OpKind::LlvmLoad => {
                    return self.module.types.get_pointee(self.module.type_of(operand(0)?));
                }
                _ => return None,
            };
            Some(self.module.types.intern(kind))
        };
        signature.results.iter().map(|part| part.class).filter_map(infer).collect()
    }

    /// Adds the operation to the module, and binds `names` to its results.
    fn create_operation(
        &mut self,
        state: OperationState<'t>,
        names: &[(ValueName<'t>, u32)],
        start: TextPosition,
    ) -> Result<OpId> {
        let OperationState { mut operation, results, .. } = state;
        let named: usize = names.iter().map(|&(_, count)| count as usize).sum();
        if names.is_empty() {
            operation.results = results.iter().map(|&ty| self.module.create_value(ty)).collect();
        } else if named != results.len() {
            let message = format!("`{}` has {} results here, but {named} are named", operation.name(), results.len());
            return Err(self.text.create_error_at(start, message));
        }
        for &(name, count) in names {
            let types = &results[operation.results.len()..][..count as usize];
            operation.results.extend(self.define_values(name, types)?);
        }
        Ok(self.module.create_op(operation))
    }
}

/// Puts operands in the order of the signature.
fn assemble_operands(operation: &mut Operation, mut operands: GroupedOperands) -> std::result::Result<(), String> {
    let signature = operation.kind.signature();
    operands.sort_by_key(|(group, _)| signature.find_operand_group(group));
    for (group, value) in operands {
        let index = signature
            .find_operand_group(group)
            .ok_or_else(|| format!("`{}` has no `{group}` clause", operation.name()))?;
        if let Some(size) = operation.segments.get_mut(index) {
            *size = size.checked_add(1).ok_or("there are too many operands")?;
        }
        operation.operands.push(value);
    }
    Ok(())
}
