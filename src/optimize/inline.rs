//! Decides which calls are inlined or expanded. A call would prevent the batching of the loop around it.

use hashbrown::HashMap;

use crate::code::{CodeBuffer, ProcedureId};
use crate::ir::OpKind::*;
use crate::ir::{Op, OpId};

/// The maximum number of operations in an inlined procedure and its callees.
const MAX_INLINED_OPERATIONS: usize = 2000;
/// The same in an OpenACC loop, where batching gains the most.
const MAX_KERNEL_OPERATIONS: usize = 20_000;
const MAX_INLINING_DEPTH: usize = 8;
/// A procedure of up to this many operations is optimized as if it were the body of a loop.
const MAX_HOT_OPERATIONS: usize = 1000;
/// The maximum number of operations in a recursive procedure that is inlined once.
const MAX_RECURSIVE_OPERATIONS: usize = 600;
/// On the host, the runtime is faster than a loop for an array of more bytes than this.
const MAX_HOST_EXPANSION_BYTES: u64 = 512;

/// The procedures of a program, as the inlining policy needs them.
pub trait CallGraph<'m> {
    /// The `func.func` of procedure `id`; `None` for a runtime routine.
    fn get_definition_op(&self, id: ProcedureId) -> Option<Op<'m>>;

    /// Whether procedure `id` is being lowered, or device code calls another procedure instead.
    fn is_inlining_blocked(&self, id: ProcedureId) -> bool;

    /// The procedure that `call` calls directly.
    fn resolve_callee(&mut self, call: Op<'m>) -> Option<ProcedureId>;

    /// The cached operation count of each procedure; `None` for one that is not inlined.
    fn inlined_sizes_mut(&mut self) -> &mut HashMap<ProcedureId, Option<usize>>;
}

/// Whether calls and copies are expanded in the current scope of `buffer`.
pub fn should_expand(buffer: &CodeBuffer) -> bool {
    buffer.is_optimizing && buffer.scope.is_in_loop_or_kernel
}

/// Whether the runtime `call` is expanded for an array whose size, if static, is `array_bytes`.
pub fn should_expand_intrinsic(buffer: &CodeBuffer, call: Op<'_>, array_bytes: Option<u64>) -> bool {
    let is_small = array_bytes.is_some_and(|bytes| bytes <= MAX_HOST_EXPANSION_BYTES);
    should_expand(buffer) && (is_small || may_be_in_kernel(buffer, call))
}

fn may_be_in_kernel(buffer: &CodeBuffer, call: Op<'_>) -> bool {
    buffer.scope.caller.is_some() || call.ancestors().any(|ancestor| ancestor.kind == AccLoop)
}

/// The maximum number of operations that `call` may be replaced with.
pub fn get_size_limit(buffer: &CodeBuffer, call: Op<'_>) -> usize {
    if may_be_in_kernel(buffer, call) { MAX_KERNEL_OPERATIONS } else { MAX_INLINED_OPERATIONS }
}

/// Whether `function` is likely to be called often, and is cheap to optimize as if it were in a loop.
pub fn is_hot_procedure(function: Op<'_>) -> bool {
    scan_procedure(function).is_some_and(|(size, _)| size <= MAX_HOT_OPERATIONS)
}

/// Whether procedure `id` and its callees are small, and contain no data directive or compute construct.
pub fn is_inlinable<'m>(graph: &mut impl CallGraph<'m>, id: ProcedureId, size_limit: usize) -> bool {
    compute_inlined_size(graph, id, MAX_INLINING_DEPTH).is_some_and(|size| size <= size_limit)
}

/// Whether `function` has no operation that prevents inlining, whatever its size and its callees.
pub fn has_inlinable_body(function: Op<'_>) -> bool {
    scan_procedure(function).is_some()
}

/// Whether procedure `id` is small, has no OpenACC loop, and calls `caller`, which may be itself.
///
/// Inlining it in `caller` halves the calls of the recursion, and lets the variables that they pass be promoted.
pub fn is_small_recursion<'m>(graph: &mut impl CallGraph<'m>, id: ProcedureId, caller: OpId) -> bool {
    let Some(function) = graph.get_definition_op(id) else { return false };
    let Some((..=MAX_RECURSIVE_OPERATIONS, calls)) = scan_procedure(function) else { return false };
    let mut has_loop = false;
    function.walk(&mut |op| has_loop |= op.kind == AccLoop);
    let mut callees =
        calls.into_iter().filter_map(|call| graph.resolve_callee(call).and_then(|id| graph.get_definition_op(id)));
    !has_loop && callees.any(|callee| callee.id == caller)
}

fn compute_inlined_size<'m>(graph: &mut impl CallGraph<'m>, id: ProcedureId, max_depth: usize) -> Option<usize> {
    let Some(function) = graph.get_definition_op(id) else { return Some(1) };
    if graph.is_inlining_blocked(id) {
        return None;
    }
    if let Some(&size) = graph.inlined_sizes_mut().get(&id) {
        return size;
    }
    // This entry ends the recursion for a recursive procedure.
    graph.inlined_sizes_mut().insert(id, None);
    let (mut size, calls) = scan_procedure(function).filter(|_| max_depth > 0)?;
    for call in calls {
        let callee = graph.resolve_callee(call)?;
        size += compute_inlined_size(graph, callee, max_depth - 1)?;
    }
    let size = (size <= MAX_KERNEL_OPERATIONS).then_some(size);
    graph.inlined_sizes_mut().insert(id, size);
    size
}

/// The operation count and the calls of `function`, unless it has an operation that prevents inlining.
fn scan_procedure(function: Op<'_>) -> Option<(usize, Vec<Op<'_>>)> {
    let mut size = 0;
    let mut calls = Vec::new();
    let mut is_eligible = true;
    function.walk(&mut |op| {
        size += 1;
        match op.kind {
            FirCall | FuncCall | FuncCallIndirect | FirDispatch | LlvmCall => calls.push(op),
            // Whether it outlives its iteration depends on the enclosing loops, which inlining would change.
            MemrefAlloca => is_eligible = false,
            AccPrivate | AccReduction | AccCache => {}
            kind => is_eligible &= !kind.is_data_entry() && !kind.is_compute_construct(),
        }
    });
    is_eligible.then_some((size, calls))
}
