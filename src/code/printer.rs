//! The text form of lowered code, which `accsim run --emit code` prints.

use std::fmt::Write;

use super::{
    Block, Callee, ClauseCode, ClauseOrigin, CodeProvider, DirectiveCode, Effect, Function, Indirection, Instruction,
    Loop, Slot, SlotRole, Terminator, WriteTarget, walk_instructions,
};

/// The text of `function`, whose procedure is `symbol`. Slots are `%N`, and constants are their signed bits.
pub fn format_function(symbol: &str, mut function: Function, provider: &dyn CodeProvider<'_>) -> String {
    let mut slot_names: Vec<_> = function.initial_frame.iter().map(|&bits| format_constant(bits)).collect();
    let mut name_slot = |slot: Slot| slot_names[slot] = format!("%{}", slot.0);
    function.parameters.iter().flatten().chain(&function.destination).for_each(|&slot| name_slot(slot));
    walk_instructions(&mut function.body, &mut |instruction| {
        instruction.visit_slots(&mut |slot, role| {
            if role == SlotRole::Written {
                name_slot(*slot);
            }
        });
    });
    let mut printer = CodePrinter { provider, slot_names, text: String::new(), depth: 0 };
    let parameters: Vec<_> = function.parameters.iter().map(|slots| printer.format_slots(slots, " ")).collect();
    let mut header = format!("procedure @{symbol}({})", parameters.join(", "));
    if !function.results.is_empty() {
        header += &format!(" -> {}", printer.format_slots(&function.results, ", "));
    }
    if let Some(destination) = function.destination {
        header += &format!(" into {}", printer.slot_names[destination]);
    }
    printer.print_block(&header, &mut function.body);
    printer.text
}

fn format_constant(bits: u64) -> String {
    if (bits as i64).unsigned_abs() < 1 << 20 { (bits as i64).to_string() } else { format!("{bits:#x}") }
}

fn format_clause(clause: &ClauseCode) -> String {
    let prefix =
        if matches!(clause.origin, ClauseOrigin::Explicit | ClauseOrigin::ExplicitPointer) { "" } else { "implicit " };
    format!("{prefix}{:?}", clause.action)
}

struct CodePrinter<'a, 'm> {
    provider: &'a dyn CodeProvider<'m>,
    slot_names: Vec<String>,
    text: String,
    depth: usize,
}

impl CodePrinter<'_, '_> {
    fn format_slots(&self, slots: &[Slot], separator: &str) -> String {
        slots.iter().map(|&slot| self.slot_names[slot].as_str()).collect::<Vec<_>>().join(separator)
    }

    fn print_line(&mut self, line: &str) {
        writeln!(self.text, "{:indent$}{line}", "", indent = 2 * self.depth).expect("a string accepts any write");
    }

    fn print_block(&mut self, header: &str, block: &mut Block) {
        self.print_line(&format!("{header}:"));
        self.depth += 1;
        for instruction in block {
            self.print_instruction(instruction);
        }
        self.depth -= 1;
    }

    fn print_instruction(&mut self, instruction: &mut Instruction) {
        match instruction {
            Instruction::IfElse(branch) => {
                self.print_block(&format!("if {}", self.slot_names[branch.condition]), &mut branch.then);
                if !branch.otherwise.is_empty() {
                    self.print_block("else", &mut branch.otherwise);
                }
            }
            Instruction::Loop(code) => {
                if !code.prologue.is_empty() {
                    self.print_block("loop prologue", &mut code.prologue);
                }
                self.print_block(&self.format_loop_header(code), &mut code.body);
            }
            Instruction::ControlFlowGraph(blocks) => {
                for (index, block) in blocks.iter_mut().enumerate() {
                    self.print_block(&format!("block {index}"), &mut block.body);
                    self.print_line(&match block.terminator {
                        Terminator::Leave => "  leave".to_owned(),
                        Terminator::Jump(target) => format!("  jump {target}"),
                        Terminator::Branch { condition, then, otherwise } => {
                            format!("  branch {}, block {then}, block {otherwise}", self.slot_names[condition])
                        }
                    });
                }
            }
            _ => {
                let mut operands = Vec::new();
                let mut results = Vec::new();
                instruction.visit_slots(&mut |slot, role| match role {
                    SlotRole::Read => operands.push(*slot),
                    SlotRole::Written => results.push(*slot),
                });
                let assignment =
                    if results.is_empty() { String::new() } else { self.format_slots(&results, ", ") + " = " };
                let line =
                    format!("{assignment}{} {}", self.format_opcode(instruction), self.format_slots(&operands, ", "));
                self.print_line(line.trim_end());
            }
        }
    }

    fn format_loop_header(&self, code: &Loop) -> String {
        let [induction, start, step, count] =
            [code.induction, code.start, code.step, code.count].map(|slot| &self.slot_names[slot]);
        let mut header = format!("loop {induction} from {start} step {step} count {count}");
        if let Some(parallelism) = code.schedule.parallelism {
            header += &format!(" parallel({parallelism:?})");
        }
        if let Some(dimension) = code.schedule.gang_dimension {
            header += &format!(" gang_dimension({})", dimension + 1);
        }
        if let Some(chunk_size) = code.schedule.chunk_size {
            header += &format!(" chunk_size({})", self.slot_names[chunk_size]);
        }
        if let Some(targets) = &code.write_targets {
            let format_target = |target: &WriteTarget| {
                let name = &self.slot_names[target.address];
                match target.indirection {
                    Indirection::None => name.clone(),
                    Indirection::Descriptor => format!("*{name}"),
                    Indirection::Pointer(offset) => format!("*({name}{offset:+})"),
                }
            };
            header += &format!(" writes({})", targets.iter().map(format_target).collect::<Vec<_>>().join(", "));
        }
        header
    }

    /// The name of `instruction`, with its operands that are not slots.
    fn format_opcode(&self, instruction: &Instruction) -> String {
        let name = <&str>::from(instruction);
        match instruction {
            Instruction::Pure { f, .. } => format!("{f:?}"),
            Instruction::Load { access, .. }
            | Instruction::LoadFirstprivate { access, .. }
            | Instruction::Store { access, .. } => {
                format!(
                    "{name}({}{:?} at {:+})",
                    if access.is_atomic { "atomic " } else { "" },
                    access.width,
                    access.offset
                )
            }
            Instruction::Require { message, .. } => format!("{name}({message:?})"),
            Instruction::Global { global, .. } => format!("{name}(@{})", self.provider.get_global(*global).symbol),
            Instruction::Alloca { storage, .. } => format!("{name}({storage:?})"),
            Instruction::Call(call) => match &call.callee {
                Callee::Direct(id) => format!("Call(@{})", self.provider.get_procedure(*id).symbol),
                Callee::Address(_) => "CallIndirect".to_owned(),
                Callee::Binding { name, .. } => format!("CallBinding({name})"),
            },
            Instruction::Effect(effect, _) => match &**effect {
                Effect::PrintText(text) => format!("PrintText(\"{}\")", text.escape_ascii()),
                Effect::Unsupported(feature) => format!("Unsupported({feature:?})"),
                effect => <&str>::from(effect).to_owned(),
            },
            Instruction::Directive(directive, _) => {
                let name = <&str>::from(&**directive);
                let details: Vec<_> = match &**directive {
                    DirectiveCode::BeginRegion { clauses, .. }
                    | DirectiveCode::EnterData { clauses, .. }
                    | DirectiveCode::ExitData { clauses, .. } => clauses.iter().map(format_clause).collect(),
                    DirectiveCode::Update { clauses, .. } => {
                        clauses.iter().map(|(direction, _)| format!("{direction:?}")).collect()
                    }
                    DirectiveCode::Warn(warning) => vec![format!("{warning:?}")],
                    _ => return name.to_owned(),
                };
                format!("{name}({})", details.join(", "))
            }
            _ => name.to_owned(),
        }
    }
}
