//! The order in which a region's blocks are visited.

use hashbrown::HashSet;

use super::{BlockId, Module};

impl Module {
    /// The blocks that are reachable from `entry`, each before those that it dominates.
    pub fn sort_reverse_postorder(&self, entry: BlockId) -> Vec<BlockId> {
        let successors =
            |block| self.operations(block).next_back().map_or(&[][..], |op| &op.operation().successors).iter();
        let mut order = Vec::new();
        let mut seen = HashSet::<_>::from([entry]);
        let mut path = vec![(entry, successors(entry))];
        while let Some((block, rest)) = path.last_mut() {
            match rest.next_back() {
                Some(&next) if seen.insert(next) => path.push((next, successors(next))),
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
