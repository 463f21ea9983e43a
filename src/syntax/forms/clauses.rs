//! The arguments of `acc` clauses. Most can be given for each device type, in arrays beside the operands.

use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, LlvmRelease, OpKind, ValueId};
use crate::syntax::error::Result;
use crate::syntax::format::{DirectiveArguments, FormatDirective};
use crate::syntax::line::CustomFormPrinter;
use crate::syntax::parser::{OperationState, Parser};

pub(super) const DIRECTIVES: &[FormatDirective] = &[
    FormatDirective {
        name: "list",
        read: read_list,
        print: |printer, a| {
            printer.print_typed_operands(printer.get_operand_group(a[0]));
            Some(())
        },
    },
    // A list in parentheses, or nothing, which sets the unit attribute that the second argument names.
    FormatDirective {
        name: "bare_or_list",
        read: |parser, state, a| {
            if parser.text.peek() == b'(' {
                return parser.parse_in_parentheses(|parser| read_list(parser, state, &a[..1]));
            }
            state.set_attribute(a[1], Attribute::Unit);
            Ok(())
        },
        print: |printer, a| {
            if printer.take_attribute(a[1]).is_none() {
                printer.print_word("(");
                printer.print_typed_operands(printer.get_operand_group(a[0]));
                printer.print_word(")");
            }
            Some(())
        },
    },
    // `([DEVICES], %a : T [DEVICE], ..)`. Arguments: operands, their device types, those of the bare clause.
    FormatDirective {
        name: "by_device",
        read: |parser, state, a| {
            read_clause(parser, state, a.get(2), |parser, state| {
                parser.parse_typed_operand(state, a[0])?;
                read_device(parser, state, a[1])
            })
        },
        print: |printer, a| {
            let operands = printer.get_operand_group(a[0]);
            print_clause(printer, a.get(2), a[1], |printer, index| {
                operands.get(index).map(|&each| printer.print_typed_operands(&[each]))
            })
        },
    },
    // `([DEVICES], {%a : T, ..} [DEVICE], ..)`. Arguments: operands, device types, sizes, the bare clause.
    FormatDirective { name: "segments", read: read_segments, print: print_segments },
    FormatDirective { name: "gang", read: read_gang, print: print_gang },
    // `([DEVICES])`, or nothing.
    FormatDirective {
        name: "devices",
        read: |parser, state, a| {
            read_clause(parser, state, a.first(), |parser, _| Err(parser.text.create_expected_error("`[`")))
        },
        print: |printer, a| print_clause(printer, a.first(), "", |_, _| None),
    },
    // `([DEVICES], dim: 2 : i64 [DEVICE], ..)`.
    FormatDirective {
        name: "routine_gang",
        read: |parser, state, _| {
            read_clause(parser, state, Some(&"gang"), |parser, state| {
                parser.text.expect_keyword("dim")?;
                parser.text.expect(":")?;
                state.operation.attributes.push("gangDim", parser.parse_attribute()?);
                read_device(parser, state, "gangDimDeviceType")
            })
        },
        print: |printer, _| {
            let dimensions = printer.take_array("gangDim");
            print_clause(printer, Some(&"gang"), "gangDimDeviceType", |printer, index| {
                printer.print_word("dim:");
                dimensions.get(index).map(|dimension| printer.print_attribute(dimension))
            })
        },
    },
    // `@name [DEVICE], "name" [DEVICE]`.
    FormatDirective {
        name: "bind",
        read: |parser, state, _| {
            let name = |parser: &mut Parser<'_, '_>| {
                let (names, devices) = BINDINGS[usize::from(parser.text.peek() == b'"')];
                state.operation.attributes.push(names, parser.parse_attribute()?);
                read_device(parser, state, devices)
            };
            parser.parse_separated(name).map(drop)
        },
        print: |printer, _| {
            let lists =
                BINDINGS.map(|(names, devices)| printer.take_array(names).iter().zip(printer.take_array(devices)));
            printer.print_separated(lists.into_iter().flatten(), |printer, (name, device)| {
                printer.print_attribute(name);
                print_device(printer, device);
            });
            Some(())
        },
    },
];

const BINDINGS: [(&str, &str); 2] = [("bindIdName", "bindIdNameDeviceType"), ("bindStrName", "bindStrNameDeviceType")];
const GANG_ARGUMENTS: [(&str, &str); 3] = [("num", "Num"), ("dim", "Dim"), ("static", "Static")];

/// `%a, %b : A, B`. Older releases have `%a : A, %b : B`, and `@recipe -> %a : A`, for the second argument's array.
fn read_list<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    arguments: DirectiveArguments<'_>,
) -> Result<()> {
    let run = |parser: &mut Parser<'t, '_>| {
        if let (b'@', Some(recipes)) = (parser.text.peek(), arguments.get(1)) {
            state.operation.attributes.push(recipes, Attribute::Symbol(parser.parse_symbol()?));
            parser.text.expect("->")?;
        }
        parser.parse_typed_operands(state, arguments[0])
    };
    parser.parse_separated(run).map(drop)
}

/// `[DEVICE]`, or nothing for the default clause.
fn read_device(parser: &mut Parser<'_, '_>, state: &mut OperationState<'_>, array: &str) -> Result<()> {
    let mut device = Attribute::create_default_device_type();
    if parser.text.eat("[") {
        device = parser.parse_attribute()?;
        parser.text.expect("]")?;
    }
    state.operation.attributes.push(array, device);
    Ok(())
}

fn print_device(printer: &mut CustomFormPrinter<'_, '_>, device: &Attribute) {
    if *device != Attribute::create_default_device_type() {
        printer.print_word(format!("[{}]", printer.printer.format_attribute(device)));
    }
}

/// Parses the parentheses of a clause. For a `bare` clause they may be absent, or start with its device types.
fn read_clause<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    bare: Option<&&'static str>,
    mut item: impl FnMut(&mut Parser<'t, '_>, &mut OperationState<'t>) -> Result<()>,
) -> Result<()> {
    if let Some(bare) = bare.filter(|_| parser.text.peek() != b'(') {
        state.operation.attributes.push(bare, Attribute::create_default_device_type());
        return Ok(());
    }
    parser.text.expect("(")?;
    if let Some(bare) = bare.filter(|_| parser.text.peek() == b'[') {
        state.set_attribute(bare, parser.parse_attribute()?);
        parser.text.eat(",");
    }
    if parser.text.peek() != b')' {
        parser.parse_separated(|parser| item(parser, state))?;
    }
    parser.text.expect(")")
}

fn print_clause(
    printer: &mut CustomFormPrinter<'_, '_>,
    bare: Option<&&'static str>,
    devices: &str,
    mut item: impl FnMut(&mut CustomFormPrinter<'_, '_>, usize) -> Option<()>,
) -> Option<()> {
    let bare = bare.map_or(&[][..], |name| printer.take_array(name));
    let devices = printer.take_array(devices);
    if devices.is_empty() && bare == [Attribute::create_default_device_type()] {
        return Some(());
    }
    printer.print_word("(");
    if !bare.is_empty() {
        printer.print_attribute(&Attribute::Array(bare.to_vec()));
    }
    for (index, device) in devices.iter().enumerate() {
        if index > 0 || !bare.is_empty() {
            printer.print_word(",");
        }
        item(printer, index)?;
        print_device(printer, device);
    }
    printer.print_word(")");
    // MLIR prints a clause that is bare for some device types, but cannot read all of them back.
    (bare.is_empty() || printer.op.name() == "acc.routine" && devices.is_empty()).then_some(())
}

/// Parses the items of one segment, and records their count. Older releases have one segment, without braces.
fn read_segment<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    [devices, sizes]: [&'static str; 2],
    items: impl FnOnce(&mut Parser<'t, '_>, &mut OperationState<'t>) -> Result<()>,
) -> Result<()> {
    let braced = parser.text.eat("{");
    let before = state.operands.len();
    items(parser, state)?;
    if braced {
        parser.text.expect("}")?;
    }
    let earlier = state.operation.attributes.get_integers(sizes).iter().map(|&size| size as usize);
    let all = parser.create_size_array(earlier.chain([state.operands.len() - before]));
    state.set_attribute(sizes, all);
    read_device(parser, state, devices)
}

fn read_segments<'t>(
    parser: &mut Parser<'t, '_>,
    state: &mut OperationState<'t>,
    a: DirectiveArguments<'_>,
) -> Result<()> {
    read_clause(parser, state, a.get(3), |parser, state| {
        read_segment(parser, state, [a[1], a[2]], |parser, state| {
            if a[0] == "waitOperands" {
                let has_devnum = parser.text.eat_keyword("devnum") && parser.text.eat(":");
                state.operation.attributes.push("hasWaitDevnum", Attribute::Bool(has_devnum));
            }
            read_list(parser, state, &a[..1])
        })
    })
}

/// The operands of the segment at `index`, each with its position in the group.
fn iter_segment<'m>(
    operands: &'m [ValueId],
    sizes: &[i64],
    index: usize,
) -> impl Iterator<Item = (usize, &'m ValueId)> {
    let start: i64 = sizes.iter().take(index).sum();
    operands.iter().enumerate().skip(start as usize).take(sizes.get(index).map_or(0, |&size| size as usize))
}

fn print_segments(printer: &mut CustomFormPrinter<'_, '_>, a: DirectiveArguments<'_>) -> Option<()> {
    let operands = printer.get_operand_group(a[0]);
    let sizes = printer.take_integers(a[2]);
    let has_devnum = if a[0] == "waitOperands" { printer.take_array("hasWaitDevnum") } else { &[] };
    if printer.op.kind == OpKind::AccKernelEnvironment
        && printer.printer.release >= LlvmRelease::Llvm23
        && sizes.len() == 1
    {
        (printer.take_array(a[1]) == [Attribute::create_default_device_type()]).then_some(())?;
        let (device, queues) = operands.split_at_checked(usize::from(has_devnum == [Attribute::Bool(true)]))?;
        for (opening, values) in [("(", queues), ("wait_devnum (", device)] {
            if !values.is_empty() {
                printer.print_words(opening);
                printer.print_typed_operands(values);
                printer.print_word(")");
            }
        }
        return Some(());
    }
    print_clause(printer, a.get(3), a[1], |printer, index| {
        printer.print_words(if has_devnum.get(index) == Some(&Attribute::Bool(true)) { "{ devnum:" } else { "{" });
        printer.print_separated(iter_segment(operands, sizes, index), |printer, (_, &each)| {
            printer.print_typed_operands(&[each])
        });
        printer.print_word("}");
        Some(())
    })
}

/// `([DEVICES], {num=%a : T, static=%b : T} [DEVICE], ..)`.
fn read_gang<'t>(parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>, _: DirectiveArguments<'_>) -> Result<()> {
    let argument = |parser: &mut Parser<'t, '_>, state: &mut OperationState<'t>| {
        let found = GANG_ARGUMENTS.iter().find(|(keyword, _)| parser.text.eat_keyword(keyword));
        let (_, case) = found.ok_or_else(|| parser.text.create_expected_error("`num`, `dim` or `static`"))?;
        state.operation.attributes.push("gangOperandsArgType", Attribute::from_enum_case("acc.gang_arg_type", *case));
        parser.text.expect("=")?;
        parser.parse_typed_operand(state, "gangOperands")
    };
    read_clause(parser, state, Some(&"gang"), |parser, state| {
        let arrays = ["gangOperandsDeviceType", "gangOperandsSegments"];
        read_segment(parser, state, arrays, |parser, state| {
            parser.parse_separated(|parser| argument(parser, state)).map(drop)
        })
    })
}

fn print_gang(printer: &mut CustomFormPrinter<'_, '_>, _: DirectiveArguments<'_>) -> Option<()> {
    let operands = printer.get_operand_group("gangOperands");
    let sizes = printer.take_integers("gangOperandsSegments");
    let keyword = |case: &Attribute| GANG_ARGUMENTS.iter().find(|(_, each)| case.as_str() == Some(each));
    let keywords = printer.take_array("gangOperandsArgType").iter().map(keyword).collect::<Option<Vec<_>>>()?;
    print_clause(printer, Some(&"gang"), "gangOperandsDeviceType", |printer, index| {
        printer.print_word("{");
        printer.print_separated(iter_segment(operands, sizes, index), |printer, (position, &each)| {
            printer.print_words(&format!("{} =", keywords[position].0));
            printer.print_typed_operands(&[each]);
        });
        printer.print_word("}");
        Some(())
    })
}
