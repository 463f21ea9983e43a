//! Generates recipes for IR that predates them. Each is formatted as text and then parsed.

use hashbrown::HashMap;

use crate::ir::OpKind::{self, *};
use crate::ir::by_name::AttributesByName;
use crate::ir::{Attribute, BlockId, Extent, FloatKind, LlvmRelease, Module, OpId, SyntaxUpgrade, Type, TypeKind, acc};
use crate::syntax::DEFAULT_MAX_NESTING;
use crate::syntax::cursor::Cursor;
use crate::syntax::parser::Parser;

/// Up to LLVM 19, a `destroy` region takes only the private copy. Later, the original variable precedes it.
pub(super) fn add_original_argument(module: &mut Module, destroy: BlockId) {
    if let [copy] = module[destroy].arguments[..] {
        let original = module.create_value(module.type_of(copy));
        module.insert_argument(destroy, 0, original);
    }
}

/// Adds a recipe to each of `operations` where possible. The verifier rejects a reduction without one.
pub(super) fn add_missing_recipes(module: &mut Module, unit: OpId, operations: &[OpId]) {
    let mut made = HashMap::new();
    for &id in operations {
        let operator = module[id].attributes.remove("reductionOp");
        let operator =
            operator.as_ref().and_then(Attribute::as_str).map(|name| name.trim_start_matches("redop_").to_owned());
        let Some(var) = module[id].get_operand(acc::VAR) else { continue };
        let key = (module[id].kind, module.type_of(var), operator);
        let name = format!("{}_recipe_{}", key.0.get_data_clauses()[0], made.len());
        let recipe = made.entry(key).or_insert_with_key(|(kind, ty, operator)| {
            let text = format_recipe(module, &name, *kind, *ty, operator.as_deref())?;
            insert_operation(module, unit, id, &text).map(|()| name)
        });
        if let Some(name) = recipe {
            module[id].attributes.set("recipe", Attribute::Symbol(name.as_str().into()));
            let form = "a private copy without a recipe";
            module.upgrades.push(SyntaxUpgrade {
                location: module[id].location,
                form,
                last_release: LlvmRelease::Llvm19,
            });
        }
    }
}

/// Parses `text`, and inserts its operation next to the function that contains `user`, at the location of `user`.
fn insert_operation(module: &mut Module, unit: OpId, user: OpId, text: &str) -> Option<()> {
    let name = module.get_file_name(module[user].location.or(module[unit].location)?.file).to_owned();
    let holder =
        Parser::new(module, &name, Cursor::new(&name, text.as_bytes(), 1), DEFAULT_MAX_NESTING).parse_unit().ok()?;
    let mut new = Vec::new();
    module.op(holder).walk(&mut |op| new.push(op.id));
    new.iter().for_each(|&op| module[op].location = module[user].location);
    let user = module.op(user);
    let in_module = |op: &crate::ir::Op<'_>| op.parent().is_some_and(|parent| parent.kind == BuiltinModule);
    let anchor = std::iter::once(user).chain(user.ancestors()).find(in_module)?.id;
    module.insert_before(anchor, *new.first()?);
    Some(())
}

fn format_recipe(module: &Module, name: &str, kind: OpKind, ty: Type, operator: Option<&str>) -> Option<String> {
    let TypeKind::MemRef { shape: Some(shape), element, layout: None, .. } = &module.types[ty] else { return None };
    let [memref, scalar] = [ty, *element].map(|ty| module.types.format_brief(ty));
    let dimensions: String = (0..shape.len())
        .map(|d| format!("%d{d} = arith.constant {d} : index %n{d} = memref.dim %original, %d{d} : {memref} "))
        .collect();
    let sizes: Vec<_> = (0..shape.len()).filter(|&d| shape[d].is_none()).map(|d| format!("%n{d}")).collect();
    let allocate =
        format!("^entry(%original: {memref}): {dimensions} %copy = memref.alloca({}) : {memref}", sizes.join(", "));
    let both = format!("^entry(%original: {memref}, %copy: {memref}):");
    Some(match kind {
        AccPrivate => format!("acc.private.recipe @{name} : {memref} init {{ {allocate} acc.yield %copy : {memref} }}"),
        AccFirstprivate => format!(
            "acc.firstprivate.recipe @{name} : {memref} init {{ {allocate} acc.yield %copy : {memref} }}
             copy {{ {both} memref.copy %original, %copy : {memref} to {memref} acc.terminator }}"
        ),
        _ => {
            let (operator, identity, combine) = find_reduction_operator(operator?, &module.types[*element])?;
            let fill = format_loop_nest(shape, |at| format!("memref.store %identity, %copy[{at}] : {memref}"));
            let merge = format_loop_nest(shape, |at| {
                format!(
                    "%a = memref.load %original[{at}] : {memref} %b = memref.load %copy[{at}] : {memref}
                     %c = arith.{combine} %a, %b : {scalar} memref.store %c, %original[{at}] : {memref}"
                )
            });
            format!(
                "acc.reduction.recipe @{name} : {memref} reduction_operator <{operator}>
                 init {{ {allocate} %identity = arith.constant {identity} : {scalar}
                        {fill} acc.yield %copy : {memref} }}
                 combiner {{ {both} {dimensions} {merge} acc.yield %original : {memref} }}"
            )
        }
    })
}

/// A nest of loops around the statements that `body` gives for a list of indices.
fn format_loop_nest(shape: &[Extent], body: impl Fn(&str) -> String) -> String {
    let indices: Vec<_> = (0..shape.len()).map(|d| format!("%i{d}")).collect();
    let nest = |inner, d| format!("scf.for %i{d} = %d0 to %n{d} step %one {{ {inner} }}");
    format!("%one = arith.constant 1 : index {}", (0..shape.len()).rev().fold(body(&indices.join(", ")), nest))
}

/// LLVM 22's name for one of LLVM 16's operators, its identity, and the `arith` operation that applies it.
fn find_reduction_operator(operator: &str, element: &TypeKind) -> Option<(&'static str, String, &'static str)> {
    let create_recipe = |name, identity: &str, combine| (name, identity.to_owned(), combine);
    Some(match (operator, element) {
        ("add", TypeKind::Float(_)) => create_recipe("add", "0.0", "addf"),
        ("mul", TypeKind::Float(_)) => create_recipe("mul", "1.0", "mulf"),
        // Both overflow to an infinity.
        ("max", TypeKind::Float(FloatKind::F32 | FloatKind::F64)) => create_recipe("max", "-1.0e999", "maximumf"),
        ("min", TypeKind::Float(FloatKind::F32 | FloatKind::F64)) => create_recipe("min", "1.0e999", "minimumf"),
        (_, &TypeKind::Integer { bits: bits @ ..=128, .. }) => match operator {
            "add" => create_recipe("add", "0", "addi"),
            "mul" => create_recipe("mul", "1", "muli"),
            "max" => ("max", (i128::MIN >> (128 - bits)).to_string(), "maxsi"),
            "min" => ("min", (i128::MAX >> (128 - bits)).to_string(), "minsi"),
            "and" => create_recipe("iand", "-1", "andi"),
            "or" => create_recipe("ior", "0", "ori"),
            "xor" => create_recipe("xor", "0", "xori"),
            "land" if bits == 1 => create_recipe("land", "1", "andi"),
            "lor" if bits == 1 => create_recipe("lor", "0", "ori"),
            "lneqv" if bits == 1 => create_recipe("neqv", "0", "xori"),
            _ => return None,
        },
        _ => return None,
    })
}
