//! A program's procedures and globals, linked across its units and lowered when first needed.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::float_exceptions::reads_exception_flags;
use super::layout::{LayoutTable, is_scalar_type};
use super::openacc::device_type::find_bound_name;
use super::site::IrSiteTable;
use super::values::ValueTable;
use crate::abi::{c_library, mangling};
use crate::code::{GlobalId, GlobalVariable, InitialValue, ProcedureId, Result, UnsupportedFeature};
use crate::ir::keys::{self, AttributeKey};
use crate::ir::{Attribute, Module, Op, OpId, OpKind, RecordId, Type, TypeKind, acc, fir, func, llvm, memref, symbol};
use crate::link::symbols::{Linkage, SymbolTable, visit_top_level};

#[derive(Clone, Copy)]
pub struct LinkedProcedure<'m> {
    pub symbol: &'m str,
    /// `None` if no unit defines it.
    pub definition: Option<Op<'m>>,
    /// The definition, or else the declaration in the first unit that used the procedure.
    pub declaration: Option<Op<'m>>,
    /// The procedure that device code calls instead (2.15.1, `bind`).
    pub device_binding: Option<ProcedureId>,
}

/// How one of several lowered versions of a procedure differs from the default one.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ProcedureVariant {
    /// The indices of the arguments whose sizes in bytes follow the last argument (SUB-7).
    pub sized_arguments: Vec<usize>,
    pub disables_inlining: bool,
}

#[derive(Clone, Copy)]
pub struct LoweringOptions {
    /// Whether lowering may inline, unroll and expand intrinsics, and whether the optimization passes run.
    pub optimize: bool,
    /// Whether subscripts are checked against their dimensions, and array operands for being allocated.
    pub checks_bounds: bool,
    /// Whether compute regions get no implicit data clause.
    pub is_strict: bool,
    /// The limit of the call depth, which inlined calls count toward.
    pub max_call_depth: usize,
}

pub struct LinkedModule<'m> {
    pub module: &'m Module,
    pub(super) options: LoweringOptions,
    /// The record type and the index of each `contiguous` pointer member, once they are needed.
    pub(super) contiguous_members: Option<HashSet<(Type, i64)>>,
    /// Whether any unit can enable halting on floating-point exceptions.
    pub(super) may_enable_halting: bool,
    pub(super) reads_exception_flags: bool,
    pub(super) sites: IrSiteTable<'m>,
    pub(super) layouts: LayoutTable<'m>,
    pub(super) values: ValueTable,
    pub(super) symbols: SymbolTable<'m>,
    /// `acc.routine`, by the name of its function.
    routines: HashMap<&'m str, Op<'m>>,
    /// `fir.type_info`, by the name of the global that describes the type to the runtime.
    type_infos: BTreeMap<String, Op<'m>>,
    pub(super) procedures: Vec<LinkedProcedure<'m>>,
    procedure_ids: HashMap<(Option<OpId>, &'m str), ProcedureId>,
    variant_ids: HashMap<(ProcedureId, ProcedureVariant), ProcedureId>,
    variants: HashMap<ProcedureId, ProcedureVariant>,
    /// Each global, with its defining operation.
    pub(super) globals: Vec<(Op<'m>, GlobalVariable<'m>)>,
    global_ids: HashMap<OpId, GlobalId>,
    pub(super) loop_count: usize,
    /// The index of the execution counter of each directive; empty unless coverage is measured.
    pub(super) directive_counters: HashMap<OpId, usize>,
    /// The operation count of each procedure for inlining; `None` if it is not inlined.
    pub(super) inlined_sizes: HashMap<ProcedureId, Option<usize>>,
}

pub fn is_definition(op: Op<'_>) -> bool {
    Linkage::from_op(op) != Linkage::Declaration
}

pub fn get_global_type(op: Op<'_>) -> Option<Type> {
    op.get_attribute(symbol::TYPE).or(op.get_attribute(llvm::GLOBAL_TYPE))
}

/// Whether a global needs no mapping: a constant, or one of the compiler's own tables.
pub fn is_constant_global(op: Op<'_>) -> bool {
    op.get_attribute(fir::CONSTANT)
        || find_library_value(op).is_some()
        || op.get_attribute(symbol::NAME).is_none_or(mangling::is_compiler_table)
}

impl<'m> LinkedModule<'m> {
    pub fn new(module: &'m Module, options: LoweringOptions) -> Self {
        let mut program = Self {
            module,
            options,
            contiguous_members: None,
            may_enable_halting: false,
            reads_exception_flags: false,
            sites: IrSiteTable::new(module),
            layouts: LayoutTable::new(&module.types),
            values: ValueTable::new(module),
            symbols: SymbolTable::default(),
            routines: HashMap::new(),
            type_infos: BTreeMap::new(),
            procedures: Vec::new(),
            procedure_ids: HashMap::new(),
            variant_ids: HashMap::new(),
            variants: HashMap::new(),
            globals: Vec::new(),
            global_ids: HashMap::new(),
            loop_count: 0,
            directive_counters: HashMap::new(),
            inlined_sizes: HashMap::new(),
        };
        for &unit in &module.units {
            visit_top_level(module.op(unit), &mut |op| program.declare_symbol(op));
        }
        // Only a program that declares the routine is searched for its calls.
        program.reads_exception_flags = program.reads_exception_flags && reads_exception_flags(module);
        program
    }

    fn declare_symbol(&mut self, op: Op<'m>) {
        let attributes = &op.operation().attributes;
        let Some(name) = attributes.read(symbol::NAME) else { return };
        self.may_enable_halting |= mangling::enables_halting(name);
        self.reads_exception_flags |= mangling::tests_exception_flags(name);
        match op.kind {
            OpKind::FirTypeInfo => {
                let known = self.type_infos.entry(mangling::get_type_info_symbol(name)).or_insert(op);
                if known.region(0).is_empty() {
                    *known = op;
                }
            }
            OpKind::AccRoutine => drop(self.routines.insert(attributes.read(acc::FUNC_NAME).unwrap_or_default(), op)),
            _ => self.symbols.insert(op, |global| {
                get_global_type(global).and_then(|ty| self.layouts.compute_size(ty).ok()).map_or(0, |size| size.bytes)
            }),
        }
    }

    /// The definition of a symbol as `user` sees it, or else its declaration.
    pub(super) fn resolve_symbol(&self, user: Op<'_>, name: &str) -> Option<Op<'m>> {
        self.symbols.resolve_symbol(user, name)
    }

    pub(super) fn find_routine_directive(&self, function: &str) -> Option<Op<'m>> {
        self.routines.get(function).copied()
    }

    /// Whether the entry point's result is an exit status: one `i32`.
    pub(super) fn returns_status(&self, main: ProcedureId) -> bool {
        let types = &self.module.types;
        let ty =
            self.get_linked_procedure(main).definition.and_then(|function| function.get_attribute(func::FUNCTION_TYPE));
        matches!(ty.map(|ty| &types[ty]), Some(TypeKind::Function { results, .. })
            if matches!(results[..], [result] if matches!(types[result], TypeKind::Integer { bits: 32, .. })))
    }

    /// The `acc.global_ctor` or `acc.global_dtor` operations, without duplicates from other units.
    pub(super) fn list_device_hooks(&self, kind: OpKind) -> Vec<Op<'m>> {
        let mut found = Vec::new();
        for &unit in &self.module.units {
            visit_top_level(self.module.op(unit), &mut |op| {
                let selected = op.get_attribute(symbol::NAME).and_then(|name| self.symbols.get_global(name));
                if op.kind == kind && selected.is_some_and(|selected| selected.id == op.id) {
                    found.push(op);
                }
            });
        }
        found
    }

    /// The functions of all `llvm.mlir.global_ctors` or `llvm.mlir.global_dtors`, in the order of their priorities.
    pub(super) fn list_program_hooks(&mut self, key: AttributeKey<keys::Array>) -> Vec<ProcedureId> {
        let mut hooks = Vec::new();
        for op in self.module.units.iter().flat_map(|&unit| self.module.op(unit).children()) {
            for (function, priority) in op.get_attribute(key).iter().zip(op.get_attribute(llvm::PRIORITIES)) {
                hooks.extend(function.as_str().map(|symbol| (priority.as_integer(), op, symbol)));
            }
        }
        hooks.sort_by_key(|&(priority, ..)| priority);
        hooks.into_iter().map(|(_, op, symbol)| self.intern_procedure(op, symbol)).collect()
    }

    pub(super) fn intern_procedure(&mut self, user: Op<'_>, symbol: &'m str) -> ProcedureId {
        let declaration = self.resolve_symbol(user, symbol);
        let definition = declaration.filter(|&op| op.kind == OpKind::FuncFunc && is_definition(op));
        if definition.is_none()
            && let Some(foreign) =
                mangling::convert_external_symbol(symbol).and_then(|name| self.symbols.get_global(&name))
            && let Some(foreign_symbol) =
                foreign.get_attribute(symbol::NAME).filter(|_| foreign.kind == OpKind::FuncFunc)
        {
            return self.intern_procedure(foreign, foreign_symbol);
        }
        let key = (definition.map(|op| op.id), symbol);
        if let Some(&id) = self.procedure_ids.get(&key) {
            return id;
        }
        let id = ProcedureId(self.procedures.len());
        self.procedure_ids.insert(key, id);
        self.procedures.push(LinkedProcedure { symbol, definition, declaration, device_binding: None });
        if let Some(routine) = self.find_routine_directive(symbol) {
            self.procedures[id.0].device_binding =
                find_bound_name(routine).map(|name| self.intern_procedure(routine, name));
        }
        id
    }

    /// The procedure that has the definition of `id`, and is lowered as `variant`.
    pub(super) fn intern_variant(&mut self, id: ProcedureId, variant: ProcedureVariant) -> ProcedureId {
        *self.variant_ids.entry((id, variant.clone())).or_insert_with(|| {
            let variant_id = ProcedureId(self.procedures.len());
            self.procedures.push(self.procedures[id.0]);
            self.variants.insert(variant_id, variant);
            variant_id
        })
    }

    pub(super) fn get_variant(&self, id: ProcedureId) -> ProcedureVariant {
        self.variants.get(&id).cloned().unwrap_or_default()
    }

    pub fn get_linked_procedure(&self, id: ProcedureId) -> LinkedProcedure<'m> {
        self.procedures[id.0]
    }

    /// The procedure that the binding `name` has in the type that `type_info` describes.
    pub(super) fn find_binding(&mut self, type_info: GlobalId, name: &str) -> Option<ProcedureId> {
        let info = *self.type_infos.get(self.globals[type_info.0].1.symbol)?;
        let entry = info.children().find(|entry| entry.get_attribute(fir::METHOD) == Some(name))?;
        Some(self.intern_procedure(info, entry.get_attribute(fir::PROCEDURE)?))
    }

    /// The number of ancestor types of `record`.
    pub(super) fn count_ancestors(&self, record: RecordId) -> usize {
        let types = &self.module.types;
        let parent = |&record: &RecordId| {
            let info = self.find_type_info_op(record)?;
            match types[info.get_attribute(fir::PARENT_TYPE)?] {
                TypeKind::Record(parent) => Some(parent),
                _ => None,
            }
        };
        std::iter::successors(parent(&record), parent).take(self.type_infos.len()).count()
    }

    pub fn get_global_variable(&self, id: GlobalId) -> &GlobalVariable<'m> {
        &self.globals[id.0].1
    }

    /// The `fir.type_info` of `record`.
    pub(super) fn find_type_info_op(&self, record: RecordId) -> Option<Op<'m>> {
        self.type_infos.get(&mangling::get_type_info_symbol(self.module.types.get_record_name(record))).copied()
    }

    /// The global that describes a derived type to the runtime, if a unit defines it.
    pub(super) fn find_type_info(&mut self, user: Op<'_>, record: RecordId) -> Option<GlobalId> {
        let id =
            self.resolve_global(user, &mangling::get_type_info_symbol(self.module.types.get_record_name(record))).ok();
        id.filter(|&id| !matches!(self.get_global_variable(id).initial_value, InitialValue::External))
    }

    pub(super) fn resolve_global(&mut self, user: Op<'_>, name: &str) -> Result<GlobalId> {
        let op = self.resolve_symbol(user, name);
        let op = op.ok_or_else(|| UnsupportedFeature::new(format!("the variable `{name}`, which no input defines")))?;
        let ty = get_global_type(op).ok_or_else(|| UnsupportedFeature::new(format!("the address of `{name}`")))?;
        self.intern_global(op, ty)
    }

    /// The global for `op`, which is a `fir.global`, a `memref.global` or a `fir.string_lit`.
    pub(super) fn intern_global(&mut self, op: Op<'m>, ty: Type) -> Result<GlobalId> {
        if let Some(&id) = self.global_ids.get(&op.id) {
            return Ok(id);
        }
        let types = &self.module.types;
        let (bytes, data) = match &types[ty] {
            TypeKind::MemRef { shape: Some(shape), element, .. } => {
                let count = shape.iter().fold(1u64, |count, extent| count.saturating_mul(extent.unwrap_or(0) as u64));
                (
                    self.layouts.compute_size(*element)?.bytes.saturating_mul(count),
                    if shape.is_empty() { *element } else { ty },
                )
            }
            _ => (self.layouts.compute_size(ty)?.bytes, ty),
        };
        self.globals.push((
            op,
            GlobalVariable {
                symbol: op.get_attribute(symbol::NAME).unwrap_or_default(),
                size: bytes,
                element_size: self.layouts.get_element_size(data),
                is_scalar: is_scalar_type(types, data) || matches!(types[data], TypeKind::LlvmPointer(_)),
                is_constant: is_constant_global(op),
                initial_value: decode_initial_value(op)?,
            },
        ));
        self.global_ids.insert(op.id, GlobalId(self.globals.len() - 1));
        Ok(GlobalId(self.globals.len() - 1))
    }
}

/// The value of `op`, if it declares a variable of the C library.
fn find_library_value(op: Op<'_>) -> Option<u64> {
    let is_declaration = op.kind == OpKind::LlvmMlirGlobal && !is_definition(op);
    c_library::find_variable_value(op.get_attribute(symbol::NAME).filter(|_| is_declaration)?)
}

fn decode_initial_value(op: Op<'_>) -> Result<InitialValue<'_>> {
    let attributes = &op.operation().attributes;
    let value = [fir::INITIAL_VALUE, memref::INITIAL_VALUE, fir::STRING_VALUE, fir::STRING_CODES]
        .into_iter()
        .find_map(|key| attributes.read(key));
    Ok(match value {
        Some(Attribute::Unit) => InitialValue::Undefined,
        Some(Attribute::DenseElements(_, bytes)) => InitialValue::Repeated(bytes),
        Some(&Attribute::Integer(value, _)) => InitialValue::Number(value as u128),
        Some(&Attribute::Float(bits, _)) => InitialValue::Number(bits),
        Some(&Attribute::Bool(value)) => InitialValue::Number(value.into()),
        Some(other) => {
            InitialValue::Repeated(other.as_bytes().ok_or_else(|| UnsupportedFeature::new("this initial value"))?)
        }
        None if let Some(value) = find_library_value(op) => InitialValue::Number(value.into()),
        None if !is_definition(op) => InitialValue::External,
        None if let Some(text) = op
            .children()
            .next()
            .filter(|literal| literal.kind == OpKind::FirStringLit && op.children().count() == 2) =>
        {
            decode_initial_value(text)?
        }
        None if op.children().all(|op| matches!(op.kind, OpKind::FirUndefined | OpKind::FirHasValue)) => {
            InitialValue::Undefined
        }
        None if op.children().all(|op| matches!(op.kind, OpKind::FirZeroBits | OpKind::FirHasValue)) => {
            InitialValue::Repeated(&[])
        }
        None => InitialValue::Computed,
    })
}
