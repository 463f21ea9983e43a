//! A value is defined on every path to each of its uses.

use hashbrown::HashMap;
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use slotmap::SecondaryMap;

use super::{Result, create_error};
use crate::ir::{BlockId, Module, Op, ValueId};

pub(super) fn check_dominance(unit: Op<'_>) -> Result {
    DominanceChecker {
        module: unit.module,
        visible: SecondaryMap::with_capacity(unit.module.value_count()),
        defined: Vec::new(),
    }
    .check_operation(unit)
}

/// Visits blocks down their dominator trees, so that exactly the values defined on the way are visible.
struct DominanceChecker<'m> {
    module: &'m Module,
    visible: SecondaryMap<ValueId, ()>,
    /// The visible values, in the order of definition.
    defined: Vec<ValueId>,
}

impl DominanceChecker<'_> {
    fn check_operation(&mut self, op: Op<'_>) -> Result {
        if let Some(index) = op.operands.iter().position(|&value| !self.visible.contains_key(value)) {
            let name = self.module.get_value_name(op.operands[index]);
            let operand = name.map_or_else(|| format!("operand {index}"), |name| format!("`%{name}`"));
            return Err(create_error(op, format_args!("uses {operand}, whose definition does not dominate it")));
        }
        for index in 0..op.regions.len() {
            let outer = self.defined.len();
            match op.region(index) {
                &[only] => self.check_block(only)?,
                blocks => self.check_cfg(blocks)?,
            }
            self.truncate_definitions(outer);
        }
        self.define_values(&op.results);
        Ok(())
    }

    fn check_block(&mut self, block: BlockId) -> Result {
        self.define_values(&self.module[block].arguments);
        self.module.operations(block).try_for_each(|op| self.check_operation(op))
    }

    fn check_cfg(&mut self, blocks: &[BlockId]) -> Result {
        if blocks.is_empty() {
            return Ok(());
        }
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: HashMap<_, _> = blocks.iter().map(|&block| (block, graph.add_node(()))).collect();
        for block in blocks {
            let successors =
                self.module.operations(*block).next_back().map_or(&[][..], |last| &last.operation().successors);
            graph.extend_with_edges(successors.iter().map(|successor| (nodes[block], nodes[successor])));
        }
        let tree = dominators::simple_fast(&graph, NodeIndex::new(0));
        let mut children = vec![Vec::new(); blocks.len()];
        let mut unreachable = Vec::new();
        for index in 1..blocks.len() {
            match tree.immediate_dominator(NodeIndex::new(index)) {
                Some(parent) => children[parent.index()].push(index),
                None => unreachable.push(index),
            }
        }

        let mut reachable_values = Vec::new();
        let mut pending = vec![(0, self.defined.len())];
        while let Some((index, inherited)) = pending.pop() {
            self.truncate_definitions(inherited);
            self.check_block(blocks[index])?;
            reachable_values.extend_from_slice(&self.defined[inherited..]);
            pending.extend(children[index].iter().rev().map(|&child| (child, self.defined.len())));
        }
        // Every reachable block dominates every unreachable block.
        if !unreachable.is_empty() {
            self.define_values(&reachable_values);
        }
        unreachable.into_iter().try_for_each(|index| self.check_block(blocks[index]))
    }

    fn define_values(&mut self, values: &[ValueId]) {
        for &value in values {
            self.visible.insert(value, ());
            self.defined.push(value);
        }
    }

    /// Hides all but the first `count` values.
    fn truncate_definitions(&mut self, count: usize) {
        for value in self.defined.drain(count..) {
            self.visible.remove(value);
        }
    }
}
