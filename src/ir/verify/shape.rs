//! An operation against its signature: the numbers and classes of its operands, results, attributes and regions.

use strum::EnumMessage;

use super::{OpVerifier, Result, create_error, require};
use crate::ir::by_name::AttributesByName;
use crate::ir::signature::{
    Arity, GroupRanges, RegionClass, SignaturePart, TypeConstraint, TypeDerivation, split_into_groups,
};
use crate::ir::{Attribute, OpKind, TypeKind, ValueId, enums};

impl OpVerifier<'_, '_> {
    pub(super) fn check_signature(self) -> Result {
        let op = self.op;
        self.check_blocks()?;
        op.attributes.iter().try_for_each(|(_, value)| self.check_enum_cases(value))?;
        if op.kind == OpKind::Unknown {
            return Ok(());
        }
        let signature = op.kind.signature();
        let create_count_error = |description, count| {
            create_error(op, format_args!("cannot have {count} {description}, or not in these groups"))
        };
        let operands =
            signature.compute_operand_ranges(&op).ok_or_else(|| create_count_error("operands", op.operands.len()))?;
        let results = split_into_groups(&signature.results, op.results.len())
            .ok_or_else(|| create_count_error("results", op.results.len()))?;
        for (parts, ranges, values) in
            [(&signature.operands, &operands, &op.operands[..]), (&signature.results, &results, &op.results[..])]
        {
            for (part, range) in parts.iter().zip(ranges) {
                values[range.clone()].iter().try_for_each(|&value| self.check_constraint(part, value, &operands))?;
            }
        }

        for (attribute, value) in op.attributes.iter().filter(|(_, value)| **value != Attribute::Unit) {
            let Some(expected) = enums::find_attribute_enum(attribute) else { continue };
            // The `llvm` dialect stores its overflow flags as an integer.
            let is_valid =
                op.unknown_name.is_some() || matches!(value, Attribute::Enum { name, .. } if name == expected);
            require!(self, is_valid, "needs a `#{expected}` for `{attribute}`");
        }
        for SignaturePart { name, class, arity } in &signature.attributes {
            match op.attributes.get(name) {
                Some(value) => {
                    require!(
                        self,
                        class.accepts_attribute(&op.module.types, value),
                        "needs {} for `{name}`",
                        describe_class(class)
                    )
                }
                None => require!(self, *arity != Arity::One, "needs the attribute `{name}`"),
            }
        }

        let fixed = signature.regions.iter().filter(|part| part.arity != Arity::Many).count();
        let is_valid = op.regions.len() == fixed || op.regions.len() > fixed && fixed < signature.regions.len();
        require!(self, is_valid, "needs {fixed} regions, and has {}", op.regions.len());
        for index in 0..op.regions.len() {
            let part = &signature.regions[index.min(signature.regions.len() - 1)];
            let blocks = op.region(index).len();
            require!(self, blocks > 0 || part.arity == Arity::Optional, "has an empty region");
            require!(self, blocks <= 1 || part.class == RegionClass::Blocks, "can have only one block in a region");
        }
        Ok(())
    }

    fn check_constraint(self, part: &SignaturePart<TypeConstraint>, value: ValueId, operands: &GroupRanges) -> Result {
        let types = &self.op.module.types;
        let mut ty = self.type_of(value);
        // On vectors, it computes one address for each element.
        if self.op.kind == OpKind::LlvmGetelementptr
            && types.find_vector_layout(self.get_result_type()).is_some()
            && let TypeKind::Vector { element, .. } = types[ty]
        {
            ty = element;
        }
        let expected = match part.class {
            TypeConstraint::Class(class) if class.accepts_type(types, ty) => return Ok(()),
            TypeConstraint::Class(class) => describe_class(&class).to_owned(),
            TypeConstraint::Derived(derivation, from) => {
                let from = self.get_operand_type(operands[from].start);
                let expected = match derivation {
                    TypeDerivation::Same => Some(from),
                    _ => derivation.derive_type(types, from).and_then(|kind| types.find_interned(&kind)),
                };
                match expected {
                    Some(expected) if expected == ty => return Ok(()),
                    Some(expected) => format!("`{}`", types.format_brief(expected)),
                    None => "another type".to_owned(),
                }
            }
        };
        let description =
            if part.name.is_empty() { "its result".to_owned() } else { format!("its operand `{}`", part.name) };
        Err(create_error(
            self.op,
            format_args!("needs {expected} for {description}, and has `{}`", types.format_brief(ty)),
        ))
    }

    /// Terminators end blocks, and branches stay in their region.
    fn check_blocks(self) -> Result {
        let module = self.op.module;
        for index in 0..self.op.regions.len() {
            let blocks = self.op.region(index);
            for &block in blocks {
                let mut operations = module.operations(block);
                let last = operations.next_back();
                if let Some(early) = operations.find(|op| op.kind.is_terminator() || !op.successors.is_empty()) {
                    return Err(create_error(early, "must be the last operation of its block"));
                }
                match last {
                    Some(last) if last.successors.contains(&blocks[0]) => {
                        return Err(create_error(last, "branches to the entry block of its region"));
                    }
                    _ if !self.op.kind.needs_terminators() => {}
                    Some(last) if last.kind.is_terminator() || last.kind == OpKind::Unknown => {}
                    Some(last) => return Err(create_error(last, "ends a block, but is not a terminator")),
                    None => return Err(create_error(self.op, "has an empty block")),
                }
            }
        }
        Ok(())
    }

    fn check_enum_cases(self, attribute: &Attribute) -> Result {
        match attribute {
            Attribute::Enum { name, value } => {
                let Some(cases) = enums::get_cases(name) else { return Ok(()) };
                let is_case = |value| enums::find_case_number(name, value).is_some();
                let is_list = name.ends_with("modifier") || name.ends_with("par_dims");
                let known = if is_list { value.split_terminator(',').all(is_case) } else { is_case(value) };
                require!(self, known, "has `{value}`, which is not a case of `{name}` ({})", cases.replace(' ', ", "));
                Ok(())
            }
            Attribute::Array(elements) => elements.iter().try_for_each(|item| self.check_enum_cases(item)),
            Attribute::Struct { name, fields } => fields.iter().try_for_each(|(field, value)| {
                let is_valid = match (&**name, field) {
                    ("acc.declare", "dataClause") => matches!(value, Attribute::Enum { .. }),
                    ("acc.declare", "implicit") => matches!(value, Attribute::Bool(_)),
                    ("acc.declare_action", "preAlloc" | "postAlloc" | "preDealloc" | "postDealloc") => {
                        matches!(value, Attribute::Symbol(_))
                    }
                    (_, "type") => value.as_type().is_some(),
                    _ => !name.starts_with("acc.declare"),
                };
                require!(self, is_valid, "has a `#{name}` whose `{field}` is unknown or of the wrong kind");
                self.check_enum_cases(value)
            }),
            _ => Ok(()),
        }
    }
}

fn describe_class(class: &impl EnumMessage) -> &'static str {
    class.get_documentation().unwrap_or_default()
}
