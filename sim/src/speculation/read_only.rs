//! Omits the log of a scattered read, if earlier batches did not write the allocation that its site read.

use hashbrown::{HashMap, HashSet};

use super::log::AccessPattern;
use crate::memory::{Address, Site};

#[derive(Debug, Default)]
pub(super) struct ReadOnlySites {
    /// Whether no batch has written an allocation that it read at each site.
    predictions: HashMap<Site, bool>,
    /// The site and the allocation slot of each scattered read of the current batch.
    reads: HashSet<(Site, usize)>,
    /// Whether the last verification found a wrong prediction.
    pub has_mispredicted: bool,
}

impl ReadOnlySites {
    pub fn begin_batch(&mut self) {
        self.reads.clear();
        self.has_mispredicted = false;
    }

    /// Records a read at `site`, and returns whether it may omit the log of its elements.
    #[inline]
    pub fn predict_read_only(&mut self, site: Site, address: Address) -> bool {
        self.reads.insert((site, address.slot()));
        self.predictions.get(&site) == Some(&true)
    }

    /// Learns from the `stores` of the batch, and returns whether its predictions were right.
    pub fn verify_predictions(&mut self, stores: &[AccessPattern]) -> bool {
        for &(site, slot) in &self.reads {
            if stores.iter().any(|store| store.bounds.start.slot() == slot) {
                self.has_mispredicted |= self.predictions.insert(site, false) == Some(true);
            }
        }
        for &(site, _) in &self.reads {
            self.predictions.entry(site).or_insert(true);
        }
        !self.has_mispredicted
    }
}
