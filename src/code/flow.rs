//! Finds the upward-exposed reads and the writes of a block.

use std::hash::Hash;

use hashbrown::HashSet;

use super::{Instruction, SlotRole, Terminator};

pub struct DataFlow<K> {
    /// Read on some path before it is written.
    pub exposed: HashSet<K>,
    pub written: HashSet<K>,
}

/// Analyzes the keys that `classify` reports as read or written by each instruction.
pub fn analyze_data_flow<K: Copy + Eq + Hash>(
    block: &[Instruction],
    classify: impl FnMut(&Instruction, &mut dyn FnMut(K, SlotRole)),
) -> DataFlow<K> {
    let flow = DataFlow { exposed: HashSet::new(), written: HashSet::new() };
    let mut analysis = DataFlowAnalysis { classify, flow, defined: HashSet::new(), undo_log: Vec::new() };
    analysis.analyze_block(block);
    analysis.flow
}

struct DataFlowAnalysis<K, F> {
    classify: F,
    flow: DataFlow<K>,
    /// The keys that are written on every path to the current instruction. `undo_log` has their insertion order.
    defined: HashSet<K>,
    undo_log: Vec<K>,
}

impl<K: Copy + Eq + Hash, F: FnMut(&Instruction, &mut dyn FnMut(K, SlotRole))> DataFlowAnalysis<K, F> {
    fn analyze_block(&mut self, block: &[Instruction]) {
        for instruction in block {
            let Self { classify, flow, defined, undo_log } = self;
            classify(instruction, &mut |key, role| match role {
                SlotRole::Read if !defined.contains(&key) => drop(flow.exposed.insert(key)),
                SlotRole::Read => {}
                SlotRole::Written => {
                    flow.written.insert(key);
                    undo_log.extend(defined.insert(key).then_some(key));
                }
            });
            match instruction {
                Instruction::IfElse(branch) => {
                    let then = self.analyze_branch(&[], &[&branch.then]);
                    let otherwise = self.analyze_branch(&[], &[&branch.otherwise]);
                    self.mark_defined(&intersect_keys(then, &otherwise));
                }
                Instruction::Loop(loop_code) => drop(self.analyze_branch(&[], &[&loop_code.prologue, &loop_code.body])),
                Instruction::ControlFlowGraph(blocks) => {
                    // For each block, the keys that all its forward predecessors have written.
                    let mut entries: Vec<Option<Vec<K>>> = vec![None; blocks.len() + 1];
                    for (index, block) in blocks.iter().enumerate() {
                        let defined =
                            self.analyze_branch(entries[index].as_deref().unwrap_or_default(), &[&block.body]);
                        // The source of a back edge defines all keys of its target, unless the cycle has a second entry.
                        for to in block.terminator.iter_successors().filter(|&to| to <= index) {
                            let defined: HashSet<_> = defined.iter().collect();
                            self.flow.exposed.extend(entries[to].iter().flatten().filter(|key| !defined.contains(key)));
                        }
                        let end = matches!(block.terminator, Terminator::Leave).then_some(blocks.len());
                        for to in block.terminator.iter_successors().chain(end).filter(|&to| to > index) {
                            let known = entries[to].take();
                            entries[to] =
                                Some(known.map_or_else(|| defined.clone(), |known| intersect_keys(known, &defined)));
                        }
                    }
                    self.mark_defined(&entries.pop().flatten().unwrap_or_default());
                }
                _ => {}
            }
        }
    }

    fn mark_defined(&mut self, keys: &[K]) {
        self.undo_log.extend(keys.iter().filter(|&&key| self.defined.insert(key)));
    }

    /// Analyzes conditionally executed `blocks`, and returns the keys that they define.
    fn analyze_branch(&mut self, given: &[K], blocks: &[&[Instruction]]) -> Vec<K> {
        let mark = self.undo_log.len();
        self.mark_defined(given);
        blocks.iter().for_each(|block| self.analyze_block(block));
        let defined = self.undo_log.split_off(mark);
        for key in &defined {
            self.defined.remove(key);
        }
        defined
    }
}

fn intersect_keys<K: Copy + Eq + Hash>(mut one: Vec<K>, other: &[K]) -> Vec<K> {
    let other: HashSet<_> = other.iter().collect();
    one.retain(|key| other.contains(key));
    one
}
