//! Recovers the statements of an MLIR export from its operations.

mod call;
mod kernel;

use hashbrown::HashMap;

use super::directive::{parse_keyword, parse_name};
use crate::ir::OpKind::*;
use crate::ir::keys::OperandGroup;
use crate::ir::{self, Module, Op, ValueId, acc, arith, enums, func, symbol};
use crate::syntax;
use crate::testgen::sequence::*;

pub fn parse_module(source: &str) -> Option<Module> {
    let mut module = Module::default();
    syntax::parse_module(&mut module, "sequence", source.as_bytes()).ok()?;
    ir::verify(&module, None).ok()?;
    Some(module)
}

pub fn extract_statements(module: &Module) -> Option<Vec<SequenceStatement>> {
    let unit = module.op(*module.units.first()?);
    let mut importer = MlirImporter {
        module,
        functions: HashMap::new(),
        variables: HashMap::new(),
        modifiers: HashMap::new(),
        dummy_offset: None,
        statements: Vec::new(),
    };
    unit.walk(&mut |op| importer.index_op(op));
    let main = importer.functions.remove("main")?;
    importer.import_children(main)?;
    Some(importer.statements)
}

struct MlirImporter<'m> {
    module: &'m Module,
    /// The functions that have not been imported yet, by name.
    functions: HashMap<&'m str, Op<'m>>,
    /// The variable that each memref value designates.
    variables: HashMap<ValueId, VariableName>,
    /// The modifier of each data entry result, from its entry or its exit operation.
    modifiers: HashMap<ValueId, ClauseModifier>,
    /// The index of the dummy argument's first element in the actual argument, inside a procedure.
    dummy_offset: Option<usize>,
    statements: Vec<SequenceStatement>,
}

impl<'m> MlirImporter<'m> {
    /// Records `op` in `functions`, `variables` and `modifiers`.
    fn index_op(&mut self, op: Op<'m>) {
        if op.kind == FuncFunc {
            self.functions.extend(op.get_attribute(symbol::NAME).map(|name| (name, op)));
            if let Some(&block) = op.region(0).first() {
                self.variables.extend(self.module[block].arguments.iter().map(|&argument| (argument, VariableName::X)));
            }
        }
        if let Some(&result) = op.results.first()
            && let Some(name) = self.identify_variable(op, result)
        {
            self.variables.insert(result, name);
        }
        if let Some(modifier) = op.attributes.find(acc::MODIFIERS).and_then(|flags| flags.as_str()?.parse().ok())
            && let Some(&value) = op.results.first().or(op.get_operands(acc::ACC_VAR).first())
        {
            self.modifiers.insert(value, modifier);
        }
    }

    fn identify_variable(&self, op: Op<'m>, result: ValueId) -> Option<VariableName> {
        match op.kind {
            MemrefAlloca | MemrefAlloc | MemrefGetGlobal => {
                let value_name = self.module.get_value_name(result)?;
                VariableSet::all().iter().find(|name| name.get_last_component() == value_name)
            }
            MemrefLoad if let [record] = op.operands[..] => {
                let parent = self.get_variable(record)?;
                Some(VariableSet::all().iter().find(|name| name.get_parent() == Some(parent)).unwrap_or(parent))
            }
            _ => parse_name(op.get_attribute(acc::NAME)?),
        }
    }

    fn get_variable(&self, value: ValueId) -> Option<VariableName> {
        self.variables.get(&value).copied()
    }

    fn get_scalar(&self, value: ValueId) -> Option<VariableName> {
        self.get_variable(value).filter(|name| name.is_scalar())
    }

    fn import_condition(&self, op: Op<'m>, group: OperandGroup) -> Option<Condition> {
        let definition = self.module.get_defining_op(op.get_operand(group)?)?;
        Some(match definition.get_attribute(arith::PREDICATE) {
            Some(number) => {
                Condition { value: enums::find_case_name("arith.cmpi", number)? == "sgt", is_variable: true }
            }
            None => Condition { value: definition.get_attribute(arith::INTEGER_VALUE)? != 0, is_variable: false },
        })
    }

    fn get_constant<T: TryFrom<i64>>(&self, value: ValueId) -> Option<T> {
        self.module.get_defining_op(value)?.get_attribute(arith::INTEGER_VALUE)?.try_into().ok()
    }

    /// Returns the constant operand of `op` in `group`, if the group is not empty.
    fn get_group_constant<T: TryFrom<i64>>(&self, op: Op<'m>, group: OperandGroup) -> Option<T> {
        self.get_constant(op.get_operand(group)?)
    }

    /// Operations that only compute operands produce no statement.
    fn import_children(&mut self, parent: Op<'m>) -> Option<()> {
        for op in parent.children() {
            let statement = match op.kind {
                AccDeclare => {
                    let keyword = self.import_clause(*op.operands.first()?)?.keyword;
                    let SequenceStatement::Call(call) = self.statements.last_mut()? else { return None };
                    call.declare_clause = Some(keyword);
                    self.import_children(op)?;
                    continue;
                }
                AccData => {
                    let directive = self.import_directive(op)?;
                    self.statements.push(SequenceStatement::Directive(directive));
                    self.import_children(op)?;
                    SequenceStatement::End
                }
                AccParallel | AccKernels | AccSerial | AccEnterData | AccExitData | AccUpdate | AccWait => {
                    SequenceStatement::Directive(self.import_directive(op)?)
                }
                AccSet => SequenceStatement::SetDevice(self.get_group_constant(op, acc::DEVICE_NUM)?),
                AccHostData => {
                    let call = op.children().find(|child| child.kind == FuncCall)?;
                    let condition = self.import_condition(op, acc::IF_COND);
                    self.import_call(call, Some(HostData { condition, if_present: op.get_attribute(acc::IF_PRESENT) }))?
                }
                // Its result is an argument of the next call.
                FuncCall if op.get_attribute(func::CALLEE) == Some("acc_deviceptr") => continue,
                FuncCall => self.import_call(op, None)?,
                ScfFor => {
                    let start = self.get_constant(*op.operands.first()?)?;
                    self.import_loop(op, ElementRange { start, end: self.get_constant(*op.operands.get(1)?)? })?
                }
                MemrefStore
                    if let [target, pointer] = op.operands[..]
                        && self.get_scalar(pointer).is_none() =>
                {
                    let pointer = match self.get_variable(pointer) {
                        Some(VariableName::S) => VariableName::Sp,
                        Some(VariableName::P) => VariableName::P,
                        // The pointers in R and T are set by their declarations, and `buffer` by its allocation.
                        _ => continue,
                    };
                    SequenceStatement::Associate { pointer, target: self.get_variable(target)? }
                }
                // The result of `acc_is_present` is printed as part of its statement.
                VectorPrint if self.module.get_defining_op(*op.operands.first()?)?.kind == FuncCall => continue,
                MemrefStore | VectorPrint => self.import_element_access(op, None)?,
                _ => continue,
            };
            self.statements.push(statement);
        }
        Some(())
    }

    /// Imports the first statement of the innermost loop of `op`, whose outermost loop is over `range`.
    fn import_loop(&self, op: Op<'m>, range: ElementRange) -> Option<SequenceStatement> {
        let child = op.children().find(|child| matches!(child.kind, ScfFor | MemrefStore | VectorPrint))?;
        if child.kind == ScfFor {
            self.import_loop(child, range)
        } else {
            self.import_element_access(child, Some(range))
        }
    }

    /// Imports a store or a print of an element. Without `loop_range`, the index is a constant or absent.
    fn import_element_access(&self, op: Op<'m>, loop_range: Option<ElementRange>) -> Option<SequenceStatement> {
        let (&value, stored_element) = op.operands.split_first()?;
        let value_op = self.module.get_defining_op(value)?;
        let element = if op.kind == VectorPrint { &value_op.operation().operands[..] } else { stored_element };
        let name = self.get_variable(*element.first()?)?;
        let range = match (loop_range, element.get(1)) {
            (Some(range), _) => range,
            (None, Some(&index)) => self.get_constant(index).map(|start| ElementRange { start, end: start + 1 })?,
            (None, None) => name.get_full_range(),
        };
        let data = DataReference::from_range(name, range);
        if op.kind == VectorPrint {
            return Some(SequenceStatement::Print(data));
        }
        let (reads_old_value, addend) = match value_op.operands[..] {
            [base, addend] => (self.module.get_defining_op(base)?.kind == MemrefLoad, addend),
            _ => (false, value),
        };
        Some(SequenceStatement::Assign(ArrayAssignment { data, addend: self.get_constant(addend)?, reads_old_value }))
    }

    fn import_directive(&self, op: Op<'m>) -> Option<SequenceDirective> {
        let mut kernel = KernelOptions::default();
        let kind = match op.kind {
            AccData => SequenceDirectiveKind::Data,
            AccEnterData => SequenceDirectiveKind::EnterData,
            AccExitData => SequenceDirectiveKind::ExitData { finalize: op.get_attribute(acc::FINALIZE) },
            AccUpdate => SequenceDirectiveKind::Update { if_present: op.get_attribute(acc::IF_PRESENT) },
            AccWait => SequenceDirectiveKind::Wait,
            _ => self.import_kernel(op, &mut kernel)?,
        };
        let mut directive = SequenceDirective { kernel, ..SequenceDirective::new(kind, []) };
        for &operand in op.get_operands(acc::DATA_OPERANDS) {
            directive.clauses.push(self.import_clause(operand)?);
        }
        directive.condition = self.import_condition(op, acc::IF_COND);
        directive.queue = self
            .find_clause_argument(op, acc::ASYNC_OPERANDS, acc::ASYNC_DEVICE_TYPES, "none")
            .or(self.get_group_constant(op, acc::ASYNC_OPERAND));
        let waits_for_all = op.kind == AccWait || op.get_attribute(acc::WAIT) || op.attributes.contains(acc::WAIT_ONLY);
        directive.wait = match self.get_group_constant(op, acc::WAIT_OPERANDS) {
            Some(queue) => Some(WaitTarget::Queue(queue)),
            None => waits_for_all.then_some(WaitTarget::AllQueues),
        };
        Some(directive)
    }

    /// Imports the clause whose data entry operation has the result `value`.
    fn import_clause(&self, value: ValueId) -> Option<SequenceClause> {
        let op = self.module.get_defining_op(value)?;
        let keyword = parse_keyword(op.get_attribute(acc::DATA_CLAUSE)?.strip_prefix("acc_")?)?;
        let mut data = DataReference::from(self.get_variable(value)?);
        if let Some(&bounds) = op.get_operands(acc::BOUNDS).last() {
            let bounds_op = self.module.get_defining_op(bounds)?;
            let start: usize = self.get_group_constant(bounds_op, acc::LOWERBOUND)?;
            let end = start.checked_add(self.get_group_constant(bounds_op, acc::EXTENT)?)?;
            data.section = Some(ElementRange { start, end });
        }
        Some(SequenceClause { keyword, data, modifier: self.modifiers.get(&value).copied() })
    }
}
