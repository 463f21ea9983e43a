//! The functions whose calls mark directives in clang's output.
//!
//! The first argument of a marker is the index of its directive, and the second, if any, that of an argument among all
//! arguments of the directive's clauses. For example, `#pragma acc data copy(a[0:n]) async(q)` becomes
//!
//! ```c
//! if (({
//!   { __auto_type __acc_operand = __builtin_addressof(a);
//!     __acc_variable(7, 0, __acc_operand, sizeof(*__acc_operand));
//!     __acc_bounds(7, 0, 0, n, sizeof((*__acc_operand)[0])); }
//!   __acc_value(7, 1, q);
//! }), __acc_begin(7)) __acc_end(7); else
//! ```
//!
//! The statement that follows is the `else` branch, so its end need not be found in the source.

use crate::frontend::directive::{Argument, Clause, Directive, Token, find_closing_bracket, split_at_top_level};
use crate::frontend::error::CompileError;

/// Takes the address and the size of the variable of a clause.
pub const VARIABLE: &str = "__acc_variable";
/// Takes the lower bound, the length and the stride in bytes of one dimension of that variable.
pub const BOUNDS: &str = "__acc_bounds";
/// Takes the value of an integer or a condition.
pub const VALUE: &str = "__acc_value";
/// The point at which the directive takes effect.
pub const BEGIN: &str = "__acc_begin";
/// The successor of its block is the exit of the construct.
pub const END: &str = "__acc_end";
/// Ends a block that has a construct and a `return`. Otherwise clang would use the construct's exit as the return block.
pub const BLOCK_END: &str = "__acc_block_end";
/// The cleanup function of a variable that [`BEGIN`] initializes, for the end of the scope of `declare`.
pub const LEAVE: &str = "__acc_leave";
/// The variable whose debug information gives the type of the variable of a clause.
pub const OPERAND: &str = "__acc_operand";
/// The prefix of the function that contains the markers of a `declare` directive outside any function.
pub const DECLARE_FUNCTION: &str = "__acc_declare_";
/// The prefix of the annotation that a `routine` directive gives its function. The index of the directive follows.
pub const ROUTINE_ANNOTATION: &str = "acc routine ";
/// The prefix of the variable that has [`LEAVE`] as its cleanup function. The index of the directive follows.
pub const SCOPE_VARIABLE: &str = "__acc_scope_";
pub const PREFIX: &str = "__acc_";

pub const DECLARATIONS: &str = "\
__attribute__((nothrow)) void __acc_variable(int, int, const volatile void *, unsigned long);
__attribute__((nothrow)) void __acc_bounds(int, int, long, long, long);
__attribute__((nothrow)) void __acc_value(int, int, long);
__attribute__((nothrow)) int __acc_begin(int);
__attribute__((nothrow)) void __acc_end(int);
__attribute__((nothrow)) void __acc_block_end(int);
__attribute__((nothrow)) void __acc_leave(int *);
";

/// The index of the directive that has the variable `name`.
pub fn parse_scope_variable(name: &str) -> Option<usize> {
    name.strip_prefix(SCOPE_VARIABLE)?.split('_').next()?.parse().ok()
}

/// Each argument of `directive` with its clause, in the order of the markers' indices.
pub fn iter_arguments(directive: &Directive) -> impl Iterator<Item = (&Clause, &Argument)> {
    directive.clauses.iter().flat_map(|clause| clause.arguments.iter().map(move |argument| (clause, argument)))
}

/// The variable of a clause, such as `grid->u[0:n][j]`.
pub struct VariableSyntax<'t> {
    /// The tokens before the first bracket that contains a colon.
    pub base: &'t [Token],
    pub dimensions: Vec<DimensionSyntax<'t>>,
}

pub struct DimensionSyntax<'t> {
    /// Empty if it is omitted.
    pub lower: &'t [Token],
    /// Empty if it is omitted, and `None` for a subscript.
    pub length: Option<&'t [Token]>,
}

impl VariableSyntax<'_> {
    pub fn is_this(&self) -> bool {
        matches!(self.base, [only] if only.text == "this")
    }
}

/// Splits `argument` into its base and its section. `this[0:1]` has no section, since it is the same as `this`.
pub fn parse_variable(argument: &Argument) -> Result<VariableSyntax<'_>, CompileError> {
    let tokens = &argument.tokens[..];
    let text = argument.format_text();
    let create_error = |problem: &str| argument.get_position().create_error(format!("`{text}` {problem}"));
    let mut variable = VariableSyntax { base: tokens, dimensions: Vec::new() };
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let is_bracket = matches!(token.text.as_str(), "[" | "(");
        let end = if is_bracket { index + find_closing_bracket(&tokens[index..])? } else { index };
        let is_in_section = !variable.dimensions.is_empty();
        if token.text == "[" {
            match split_at_top_level(&tokens[index + 1..end], ":")[..] {
                [lower, length] => variable.dimensions.push(DimensionSyntax { lower, length: Some(length) }),
                [[]] | [_, _, _, ..] => return Err(create_error("has a section that is not `[lower:length]`")),
                [lower] if is_in_section => variable.dimensions.push(DimensionSyntax { lower, length: None }),
                _ => {}
            }
        } else if is_in_section {
            return Err(create_error("selects a member of a section"));
        }
        if !is_in_section && !variable.dimensions.is_empty() {
            variable.base = &tokens[..index];
        }
        index = end + 1;
    }
    if variable.base.is_empty() {
        return Err(create_error("is not a variable"));
    }
    if variable.is_this() {
        if !["this", "this[0:1]", "this[:1]"].contains(&text.as_str()) {
            return Err(argument.get_position().create_unsupported_error("a section of `this` other than `this[0:1]`"));
        }
        variable.dimensions.clear();
    }
    Ok(variable)
}
