//! The directives that many dialects use.

use crate::ir::{Attribute, Type, enums};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective};
use crate::syntax::line::{CustomFormPrinter, FormPiece};
use crate::syntax::names::ValueName;
use crate::syntax::parser::{OperationState, Parser};
use crate::syntax::spelling;

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    // `{..}`, if there are attributes that the form does not show otherwise.
    FormatDirective {
        name: "attrs",
        read: |parser, state, _| parser.parse_attribute_list(state, ""),
        print: |printer, _| print_dictionary(printer, ""),
    },
    // The same, after the keyword `attributes`.
    FormatDirective {
        name: "attributes",
        read: |parser, state, _| parser.parse_attribute_list(state, "attributes"),
        print: |printer, _| print_dictionary(printer, "attributes "),
    },
    // LLVM 24's properties, where they do not stand just before the dictionary.
    FormatDirective {
        name: "properties",
        read: |parser, state, _| {
            while parser.parse_property(state)? {}
            Ok(())
        },
        print: |printer, _| printer.print_properties(),
    },
    // The region with the given index, or else the next. An earlier directive may have named its arguments.
    FormatDirective { name: "region", read: read_region, print: |printer, _| print_region(printer, false) },
    FormatDirective { name: "body", read: read_region, print: |printer, _| print_region(printer, true) },
    // `A, B`.
    FormatDirective {
        name: "results",
        read: |parser, state, _| parser.parse_separated(Parser::parse_type).map(|types| state.results = types),
        print: |printer, _| {
            printer.print_result_types();
            Some(())
        },
    },
    // `-> A` or `-> (A, B)`, if there are results.
    FormatDirective {
        name: "arrow",
        read: |parser, state, _| {
            if parser.text.eat("->") { parser.parse_result_types().map(|types| state.results = types) } else { Ok(()) }
        },
        print: |printer, _| {
            printer.print_optional(|printer| {
                printer.print_words("-> (");
                printer.print_result_types();
                printer.print_word(")");
                Some(())
            })
        },
    },
    // `(INPUTS) -> RESULTS`, for a group of operands or for all.
    FormatDirective {
        name: "function",
        read: |parser, state, a| {
            parser.text.expect("(")?;
            parser.parse_operand_types(state, 0, a.first().unwrap_or(&"*"))?;
            parser.text.expect(")")?;
            parser.text.expect("->")?;
            parser.parse_result_types().map(|types| state.results = types)
        },
        print: |printer, a| {
            printer.print_word(
                printer
                    .printer
                    .format_function_type(printer.get_operand_group(a.first().unwrap_or(&"*")), &printer.op.results),
            );
            Some(())
        },
    },
    // `@name`, as it is defined.
    FormatDirective {
        name: "symbol",
        read: |parser, state, _| {
            parser.parse_symbol().map(|name| state.set_attribute("sym_name", Attribute::String(name)))
        },
        print: |printer, _| {
            printer
                .take_attribute("sym_name")?
                .as_str()
                .map(|name| printer.print_word(format!("@{}", spelling::format_name(name))))
        },
    },
    // An attribute that is a type.
    FormatDirective {
        name: "type",
        read: |parser, state, a| parser.parse_type().map(|ty| state.set_attribute(a[0], Attribute::Type(ty))),
        print: |printer, a| printer.take_attribute(a[0])?.as_type().map(|ty| printer.print_type(ty)),
    },
    // An integer attribute, whose type is the second argument.
    FormatDirective {
        name: "integer",
        read: |parser, state, a| {
            let number = parser.text.parse_number()?;
            let ty = parser.intern_named_type(a[1]);
            parser.create_number_attribute(number, ty).map(|value| state.set_attribute(a[0], value))
        },
        print: |printer, a| {
            take_typed(printer, a[0], a[1])?.as_integer().map(|value| printer.print_word(value.to_string()))
        },
    },
    // `[1, 2]`, a dense array whose element type is the second argument.
    FormatDirective {
        name: "integers",
        read: |parser, state, a| {
            let values = parser.parse_list("[", "]", |parser| parser.text.parse_integer())?;
            state.set_attribute(a[0], Attribute::DenseArray(parser.intern_named_type(a[1]), values));
            Ok(())
        },
        print: |printer, a| {
            let Attribute::DenseArray(_, values) = take_typed(printer, a[0], a[1])? else { return None };
            printer.print_word(format!("{values:?}"));
            Some(())
        },
    },
    // A keyword of the enum that the second argument names, kept as an integer of the type that the third does.
    FormatDirective {
        name: "numbered",
        read: |parser, state, a| parser.parse_numbered_enum(a[1], a[2]).map(|number| state.set_attribute(a[0], number)),
        print: |printer, a| {
            enums::find_case_name(a[1], take_typed(printer, a[0], a[2])?.as_integer()?)
                .map(|case| printer.print_word(case))
        },
    },
    // A case of an enum, as a keyword.
    FormatDirective {
        name: "case",
        read: |parser, state, a| {
            parser
                .text
                .parse_word()
                .map(|case| state.set_attribute(a[0], Attribute::from_enum_case(get_enum_name(a[0]), case)))
        },
        print: |printer, a| printer.take_attribute(a[0])?.as_str().map(|case| printer.print_word(case)),
    },
    // `<a, b>`: flags, or a case of an enum.
    FormatDirective {
        name: "flags",
        read: |parser, state, a| {
            let value = if parser.text.peek() == b'#' {
                parser.parse_attribute()
            } else {
                parser.parse_in_angle_brackets(|parser| parser.parse_flags(get_enum_name(a[0])))
            };
            value.map(|value| state.set_attribute(a[0], value))
        },
        print: |printer, a| {
            printer.take_attribute(a[0])?.as_str().map(|flags| printer.print_words(&format!("< {flags} >")))
        },
    },
];

fn get_enum_name(attribute: &str) -> &'static str {
    enums::find_attribute_enum(attribute).expect("a form names an attribute that holds an enum")
}

/// Takes an attribute whose type the form omits. Returns `None` unless that type is `expected_type`.
fn take_typed<'m>(printer: &mut CustomFormPrinter<'_, 'm>, name: &str, expected_type: &str) -> Option<&'m Attribute> {
    let attribute = printer.take_attribute(name)?;
    let (Attribute::Integer(_, ty) | Attribute::DenseArray(ty, _)) = *attribute else { return None };
    (printer.printer.format_type(ty) == expected_type).then_some(attribute)
}

fn print_dictionary(printer: &mut CustomFormPrinter<'_, '_>, keyword: &'static str) -> Option<()> {
    printer.print_properties()?;
    printer.pieces.push(FormPiece::Dictionary(keyword));
    Some(())
}

fn print_region(printer: &mut CustomFormPrinter<'_, '_>, arguments_named: bool) -> Option<()> {
    printer.print_next_region(arguments_named);
    Some(())
}

fn read_region<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    arguments: DirectiveArguments<'_>,
) -> Result<()> {
    let index = arguments.first().and_then(|index| index.parse().ok()).unwrap_or(0);
    while state.operation.regions.len() < index {
        state.operation.regions.push(parser.module.create_region());
    }
    parser.parse_next_region(state)
}

impl<'t> Parser<'t, '_> {
    pub fn parse_operand(&mut self, state: &mut OperationState<'t>, group: &'static str) -> Result<()> {
        self.parse_value_name().map(|name| state.operands.push((group, name)))
    }

    /// Parses zero or more operands into `group`.
    pub fn parse_operands(&mut self, state: &mut OperationState<'t>, group: &'static str) -> Result<()> {
        if self.text.peek() == b'%' {
            self.parse_separated(|parser| parser.parse_operand(state, group)).map(drop)
        } else {
            Ok(())
        }
    }

    /// One type for each operand of a group, or of all groups for `*`, from the operand at `first` on.
    pub fn parse_operand_types(&mut self, state: &OperationState<'t>, first: usize, group: &str) -> Result<()> {
        let names = state.operands[first..].iter().filter(|(each, _)| group == "*" || *each == group);
        for (index, &(_, name)) in names.enumerate() {
            if index > 0 && !self.text.eat(",") {
                return Err(self.text.create_expected_error(&format!("`,` and a type for `%{}`", name.text)));
            }
            let ty = self.parse_type()?;
            self.resolve_value(name, Some(ty))?;
        }
        Ok(())
    }

    /// Parses `%a, %b : A, B`, and returns the number of operands.
    pub fn parse_typed_operands(&mut self, state: &mut OperationState<'t>, group: &'static str) -> Result<usize> {
        let first = state.operands.len();
        self.parse_separated(|parser| parser.parse_operand(state, group))?;
        if !self.is_type_omitted(state) {
            self.text.expect(":")?;
            self.parse_operand_types(state, first, group)?;
        }
        Ok(state.operands.len() - first)
    }

    /// In 2020, the sizes and queues of `acc` clauses were of type `index`, which was not written.
    fn is_type_omitted(&self, state: &OperationState<'t>) -> bool {
        matches!(self.text.peek(), b')' | b',') && state.operation.name().starts_with("acc.")
    }

    /// `%a : A`.
    pub fn parse_typed_operand(&mut self, state: &mut OperationState<'t>, group: &'static str) -> Result<Type> {
        let name = self.parse_value_name()?;
        let ty = match self.is_type_omitted(state) {
            true => self.intern_named_type("index"),
            false => self.text.expect(":").and_then(|()| self.parse_type())?,
        };
        state.operands.push((group, name));
        self.resolve_value(name, Some(ty)).and(Ok(ty))
    }

    /// Parses `^block` or `^block(%a : A)`, and returns the number of operands.
    pub fn parse_branch_target(&mut self, state: &mut OperationState<'t>, group: &'static str) -> Result<usize> {
        state.operation.successors.push(self.parse_successor()?);
        if self.text.peek() == b'(' {
            self.parse_in_parentheses(|parser| parser.parse_typed_operands(state, group))
        } else {
            Ok(0)
        }
    }

    /// Parses `(%argument = %operand, ..)`, and returns the argument names.
    pub fn parse_assignments(
        &mut self,
        state: &mut OperationState<'t>,
        group: &'static str,
    ) -> Result<Vec<ValueName<'t>>> {
        self.parse_list("(", ")", |parser| {
            let argument = parser.parse_value_name()?;
            parser.text.expect("=")?;
            parser.parse_operand(state, group).and(Ok(argument))
        })
    }

    /// Adds arguments to the next region.
    pub fn bind_region_arguments(
        &mut self,
        state: &mut OperationState<'t>,
        names: Vec<ValueName<'t>>,
        types: &[Type],
    ) -> Result<()> {
        if names.len() != types.len() {
            return Err(self.text.create_error(format!("there are {} values, but {} types", names.len(), types.len())));
        }
        state.arguments.extend(names.into_iter().zip(types.iter().copied()));
        Ok(())
    }

    pub fn parse_next_region(&mut self, state: &mut OperationState<'t>) -> Result<()> {
        let region = self.parse_region(state.operation.kind, &std::mem::take(&mut state.arguments))?;
        state.operation.regions.push(region);
        Ok(())
    }

    /// A case of an enum, bare or in quotes, as its number.
    pub fn parse_numbered_enum(&mut self, name: &str, ty: &str) -> Result<Attribute> {
        let start = self.text;
        let quoted = self.text.eat("\"");
        let number = self.text.parse_word().ok().and_then(|case| enums::find_case_number(name, case));
        let number = number.filter(|_| !quoted || self.text.eat("\""));
        let cases = || format!("one of {}", enums::get_cases(name).unwrap_or_default().replace(' ', ", "));
        Ok(Attribute::Integer(
            number.ok_or_else(|| start.create_expected_error(&cases()))? as i128,
            self.intern_named_type(ty),
        ))
    }

    /// `array<i32: ..>`.
    pub fn create_size_array(&mut self, sizes: impl IntoIterator<Item = usize>) -> Attribute {
        Attribute::DenseArray(self.module.types.intern_integer(32), sizes.into_iter().map(|size| size as i64).collect())
    }
}
