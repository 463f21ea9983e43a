//! The dominator tree of a control-flow graph, whose entry is block 0.

use petgraph::Direction::Incoming;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use smallvec::SmallVec;

use crate::code::BasicBlock;

/// Keeps the cost of the searches in a large graph linear.
const MAX_SEARCHED_BLOCKS: usize = 48;

pub(super) struct DominatorTree {
    graph: DiGraph<(), ()>,
    /// The immediate dominator of each block. It is the entry for an unreachable block, and for the entry itself.
    parents: Vec<usize>,
}

impl DominatorTree {
    pub fn new(blocks: &[BasicBlock]) -> Self {
        let mut graph = DiGraph::with_capacity(blocks.len(), 2 * blocks.len());
        let nodes: Vec<_> = blocks.iter().map(|_| graph.add_node(())).collect();
        for (block, &node) in blocks.iter().zip(&nodes) {
            block.terminator.iter_successors().for_each(|to| _ = graph.add_edge(node, nodes[to], ()));
        }
        let dominators = simple_fast(&graph, nodes[0]);
        let parents = nodes.iter().map(|&node| dominators.immediate_dominator(node).map_or(0, NodeIndex::index));
        Self { parents: parents.collect(), graph }
    }

    pub fn get_parent(&self, block: usize) -> usize {
        self.parents[block]
    }

    pub fn iter_preorder(&self) -> impl Iterator<Item = usize> + use<> {
        let mut children = vec![SmallVec::<usize, 2>::new(); self.parents.len()];
        (1..self.parents.len()).rev().for_each(|block| children[self.parents[block]].push(block));
        let mut pending = vec![0];
        std::iter::from_fn(move || pending.pop().inspect(|&block| pending.extend(&children[block])))
    }

    /// The blocks that can run between the immediate dominator of `block` and `block`, unless there are too many.
    pub fn list_blocks_since_parent(&self, block: usize) -> Option<Vec<usize>> {
        let mut found = Vec::new();
        let mut current = block;
        for searched_count in 0..MAX_SEARCHED_BLOCKS {
            for predecessor in self.graph.neighbors_directed(NodeIndex::new(current), Incoming).map(NodeIndex::index) {
                if predecessor != self.parents[block] && !found.contains(&predecessor) {
                    (found.len() < MAX_SEARCHED_BLOCKS).then_some(())?;
                    found.push(predecessor);
                }
            }
            let Some(&next) = found.get(searched_count) else { return Some(found) };
            current = next;
        }
        None
    }
}
