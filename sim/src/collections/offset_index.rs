//! An ordered map for each of many buffers, from the start offsets of byte ranges to values.
//!
//! Each page of offsets has a short sorted list, and each chunk of pages has an array of lists. A search is thus one
//! lookup in a small table and a binary search, which causes fewer cache misses than one tree of all offsets.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use smallvec::SmallVec;

/// Small enough that the list of a page usually fits inline, in one cache line.
const PAGE_SIZE: usize = 256;
const PAGES_PER_CHUNK: usize = u32::BITS as usize;
const CHUNK_SIZE: usize = PAGE_SIZE * PAGES_PER_CHUNK;

/// The values of one page, sorted by their offset in the page.
type PageList<V> = SmallVec<(u8, V), 4>;

/// A buffer index in the high half, and a chunk number in the low half. One word is faster to hash than a pair.
type ChunkKey = u64;

/// The arguments of `find_overlap_candidate`.
type Query = (usize, usize, u64);

#[derive(Debug)]
struct Chunk<V> {
    /// One bit for each nonempty page.
    used_pages: u32,
    pages: Box<[PageList<V>; PAGES_PER_CHUNK]>,
}

/// Buffer indices must be dense, and offsets below 2^40.
#[derive(Debug)]
pub(crate) struct OffsetIndex<V> {
    /// Page 0 of each buffer, which is usually its only page.
    first_pages: Vec<PageList<V>>,
    /// For each buffer, the length of the longest range that it has had. It bounds how far back a search goes.
    max_lens: Vec<u64>,
    /// The chunks that have another nonempty page.
    chunks: HashMap<ChunkKey, Chunk<V>>,
    /// The keys of `chunks`, for predecessor searches.
    sorted_keys: BTreeSet<ChunkKey>,
    /// The query and the result of the last `prefetch`, until the map changes.
    prefetched: Option<(Query, Option<V>)>,
}

impl<V> Default for OffsetIndex<V> {
    fn default() -> Self {
        Self {
            first_pages: Vec::new(),
            max_lens: Vec::new(),
            chunks: HashMap::new(),
            sorted_keys: BTreeSet::new(),
            prefetched: None,
        }
    }
}

/// The chunk of an offset, and the index of its page in that chunk.
#[inline(always)]
fn split_offset(buffer: usize, offset: usize) -> (ChunkKey, usize) {
    ((buffer as u64) << 32 | (offset / CHUNK_SIZE) as u64, offset / PAGE_SIZE % PAGES_PER_CHUNK)
}

/// The last value of `page` whose offset is at most `last`, with that offset. `last` must not be past the page.
#[inline(always)]
fn search_page<V: Copy>(page: &[(u8, V)], last: usize) -> Option<(usize, V)> {
    let &(page_offset, value) = page[..page.partition_point(|entry| entry.0 <= last as u8)].last()?;
    Some((last - last % PAGE_SIZE + usize::from(page_offset), value))
}

impl<V: Copy> Chunk<V> {
    /// The last value in the pages that `page_mask` selects, with its offset in the buffer.
    #[inline(always)]
    fn find_last(&self, key: ChunkKey, page_mask: u32) -> Option<(usize, V)> {
        let page = (self.used_pages & page_mask).checked_ilog2()? as usize;
        search_page(&self.pages[page], key as u32 as usize * CHUNK_SIZE + (page + 1) * PAGE_SIZE - 1)
    }
}

impl<V: Copy> OffsetIndex<V> {
    /// Adds the range of `len` bytes at `offset`, which must not be in the map.
    #[inline]
    pub fn insert(&mut self, buffer: usize, offset: usize, len: u64, value: V) {
        self.prefetched = None;
        if buffer >= self.max_lens.len() {
            self.max_lens.resize(buffer + 1, 0);
            self.first_pages.resize_with(buffer + 1, PageList::new);
        }
        self.max_lens[buffer] = self.max_lens[buffer].max(len);
        let page = if offset < PAGE_SIZE {
            &mut self.first_pages[buffer]
        } else {
            let (key, page) = split_offset(buffer, offset);
            let chunk = self.chunks.entry(key).or_insert_with(|| {
                self.sorted_keys.insert(key);
                Chunk { used_pages: 0, pages: Box::new(std::array::from_fn(|_| PageList::new())) }
            });
            chunk.used_pages |= 1 << page;
            &mut chunk.pages[page]
        };
        page.insert(page.partition_point(|entry| entry.0 < offset as u8), (offset as u8, value));
    }

    #[inline]
    pub fn remove(&mut self, buffer: usize, offset: usize) {
        self.prefetched = None;
        let remove_from_page = |page: &mut PageList<V>| {
            if let Some(index) = page.iter().position(|entry| entry.0 == offset as u8) {
                page.remove(index);
            }
        };
        let (key, page) = split_offset(buffer, offset);
        if offset < PAGE_SIZE {
            self.first_pages.get_mut(buffer).into_iter().for_each(remove_from_page);
        } else if let Some(chunk) = self.chunks.get_mut(&key) {
            remove_from_page(&mut chunk.pages[page]);
            chunk.used_pages &= !(u32::from(chunk.pages[page].is_empty()) << page);
            if chunk.used_pages == 0 {
                self.chunks.remove(&key);
                self.sorted_keys.remove(&key);
            }
        }
    }

    /// The last range in `buffer` that starts at or before `last`, unless it certainly ends before the `len` bytes
    /// that end at `last`.
    #[inline(always)]
    pub fn find_overlap_candidate(&self, buffer: usize, last: usize, len: u64) -> Option<V> {
        match self.prefetched {
            Some((query, result)) if query == (buffer, last, len) => result,
            _ => self.search_pages(buffer, last, len),
        }
    }

    /// Like `find_overlap_candidate`, and caches the result for the next calls of that with the same arguments.
    #[inline(always)]
    pub fn prefetch(&mut self, buffer: usize, last: usize, len: u64) -> Option<V> {
        let result = self.search_pages(buffer, last, len);
        self.prefetched = Some(((buffer, last, len), result));
        result
    }

    #[inline(always)]
    fn search_pages(&self, buffer: usize, last: usize, len: u64) -> Option<V> {
        let max_distance = self.max_lens.get(buffer)?.saturating_add(len).saturating_sub(2);
        let min_offset = (last as u64).saturating_sub(max_distance) as usize;
        let (key, page) = split_offset(buffer, last);
        let found = if last < PAGE_SIZE {
            search_page(&self.first_pages[buffer], last)
        } else {
            let chunk = self.chunks.get(&key);
            let mut found = chunk.and_then(|chunk| search_page(&chunk.pages[page], last));
            if found.is_none() && min_offset < last - last % PAGE_SIZE {
                found = chunk.and_then(|chunk| chunk.find_last(key, (1 << page) - 1));
                found = found.or_else(|| self.search_before_chunk(key, min_offset));
            }
            found
        };
        found.filter(|&(offset, _)| offset >= min_offset).map(|(_, value)| value)
    }

    /// The last range before the chunk with `key` or on page 0. It may skip those that start before `min_offset`.
    #[inline(always)]
    fn search_before_chunk(&self, key: ChunkKey, min_offset: usize) -> Option<(usize, V)> {
        let buffer = (key >> 32) as usize;
        let (first_key, _) = split_offset(buffer, min_offset);
        if first_key < key
            && let Some(&previous_key) = self.sorted_keys.range(first_key..key).next_back()
        {
            return self.chunks[&previous_key].find_last(previous_key, u32::MAX);
        }
        if min_offset < PAGE_SIZE { search_page(&self.first_pages[buffer], PAGE_SIZE - 1) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::test_support::create_proptest_config;

    fn generate_key(chunk_count: usize) -> impl Strategy<Value = (usize, usize)> {
        let pages = prop::sample::select(vec![0, 1, 2, PAGES_PER_CHUNK - 1]);
        (1..3usize, 0..chunk_count, pages, prop::sample::select(vec![0, 1, 7, PAGE_SIZE - 1]))
            .prop_map(|(buffer, chunk, page, offset)| (buffer, chunk * CHUNK_SIZE + page * PAGE_SIZE + offset))
    }

    proptest! {
        #![proptest_config(create_proptest_config(256))]

        #[test]
        fn index_matches_btree_model(
            steps in prop::collection::vec((generate_key(3), generate_key(4), 1..600u64), 0..80),
            range_len in prop::sample::select(vec![1, 8, 300, 2000, 30_000u64]),
        ) {
            let mut index = OffsetIndex::default();
            let mut model = BTreeMap::new();
            for (value, (toggled, query, query_len)) in steps.into_iter().enumerate() {
                // The update must invalidate the cached result of this search.
                index.prefetch(query.0, query.1, query_len);
                if model.remove(&toggled).is_some() {
                    index.remove(toggled.0, toggled.1);
                } else {
                    model.insert(toggled, value);
                    index.insert(toggled.0, toggled.1, range_len, value);
                }
                let floor = model.range((query.0, 0)..=query).next_back();
                let overlapping = floor.filter(|(key, _)| key.1 as u64 + range_len + query_len > query.1 as u64 + 1);
                let expected = overlapping.map(|(_, &value)| value);
                prop_assert_eq!(index.find_overlap_candidate(query.0, query.1, query_len), expected);
                prop_assert_eq!(index.prefetch(query.0, query.1, query_len), expected);
            }
        }
    }
}
