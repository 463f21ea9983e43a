//! A compressed array of about five bits for each element. Each element is an index (a code) into its block's palette.

use std::ops::{ControlFlow, Range};

const BLOCK_LEN: usize = 256;
const CODE_BITS: usize = 4;
const PALETTE_LEN: usize = 1 << CODE_BITS;
const CODES_PER_WORD: usize = 64 / CODE_BITS;
const WORDS_PER_BLOCK: usize = BLOCK_LEN / CODES_PER_WORD;
/// A word in which every code is 1.
const REPEATED_ONE: u64 = u64::MAX / (PALETTE_LEN as u64 - 1);

/// A block needs more than `PALETTE_LEN` distinct values.
#[derive(Debug)]
pub(super) struct PaletteOverflow;

#[derive(Clone, Debug)]
struct PaletteBlock<T> {
    words: [u64; WORDS_PER_BLOCK],
    palette: [T; PALETTE_LEN],
    /// One bit for each free code. A code that becomes unused is freed only by [`Self::compact_palette`].
    free_codes: u16,
    /// The most recently returned code, which is checked first.
    cached_code: u8,
}

#[derive(Debug)]
pub(super) struct PaletteArray<T>(Box<[PaletteBlock<T>]>);

/// Yields the block index, the word index and the code mask of each word that overlaps `range`.
#[inline(always)]
fn iter_words(range: Range<usize>) -> impl Iterator<Item = (usize, usize, u64)> {
    (range.start / CODES_PER_WORD..range.end.div_ceil(CODES_PER_WORD)).map(move |index| {
        let leading_count = range.start.saturating_sub(index * CODES_PER_WORD);
        let trailing_count = ((index + 1) * CODES_PER_WORD).saturating_sub(range.end);
        let mask = (u64::MAX << (leading_count * CODE_BITS)) & (u64::MAX >> (trailing_count * CODE_BITS));
        (index / WORDS_PER_BLOCK, index % WORDS_PER_BLOCK, mask)
    })
}

/// The mask of the positions in `word` that hold `code`.
#[inline(always)]
fn match_code(word: u64, code: usize) -> u64 {
    let difference = word ^ (code as u64 * REPEATED_ONE);
    (!(difference | difference >> 1 | difference >> 2 | difference >> 3) & REPEATED_ONE) * (PALETTE_LEN as u64 - 1)
}

/// Yields each distinct code of `word` under `mask` with its own mask, in order of first occurrence.
#[inline(always)]
fn iter_codes(word: u64, mut mask: u64) -> impl Iterator<Item = (usize, u64)> {
    std::iter::from_fn(move || {
        let code = word.checked_shr(mask.trailing_zeros())? as usize % PALETTE_LEN;
        let code_mask = match_code(word, code) & mask;
        mask -= code_mask;
        Some((code, code_mask))
    })
}

#[inline(always)]
fn set_codes(word: &mut u64, code: usize, mask: u64) {
    *word = (*word & !mask) + ((code as u64 * REPEATED_ONE) & mask);
}

impl<T: Copy + PartialEq> PaletteBlock<T> {
    /// The code of `value`, or `None` if the palette is full.
    #[inline(always)]
    fn intern_value(&mut self, value: T) -> Option<usize> {
        let mut code = usize::from(self.cached_code) % PALETTE_LEN;
        if self.palette[code] != value {
            let existing = self.palette.iter().position(|&entry| entry == value);
            code = existing.or_else(|| self.free_codes.checked_ilog2().map(|code| code as usize))?;
            self.palette[code] = value;
            self.cached_code = code as u8;
        }
        self.free_codes &= !(1 << code);
        Some(code)
    }

    /// Frees unused codes, and codes that are duplicates after `canonicalize`.
    #[cold]
    fn compact_palette(&mut self, canonicalize: &impl Fn(T) -> T) {
        self.palette = self.palette.map(canonicalize);
        self.free_codes = u16::MAX;
        for word in &mut self.words {
            for (code, mask) in iter_codes(*word, u64::MAX) {
                let first = self.palette.iter().position(|&entry| entry == self.palette[code]).unwrap_or(code);
                set_codes(word, first, mask);
                self.free_codes &= !(1 << first);
            }
        }
    }

    /// Applies `transform` to the values under `mask`. On failure the word is unchanged.
    #[inline(always)]
    fn update_word(&mut self, index: usize, mask: u64, transform: &impl Fn(T) -> T) -> Result<(), PaletteOverflow> {
        let mut word = self.words[index];
        for (code, code_mask) in iter_codes(word, mask) {
            let value = transform(self.palette[code]);
            if value != self.palette[code] {
                set_codes(&mut word, self.intern_value(value).ok_or(PaletteOverflow)?, code_mask);
            }
        }
        self.words[index] = word;
        Ok(())
    }
}

impl<T: Copy + PartialEq> PaletteArray<T> {
    pub fn new(len: usize, value: T) -> Self {
        let block = PaletteBlock { words: [0; _], palette: [value; _], free_codes: !1, cached_code: 0 };
        Self(vec![block; len.div_ceil(BLOCK_LEN)].into())
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        let block = &self.0[index / BLOCK_LEN];
        let word = block.words[index / CODES_PER_WORD % WORDS_PER_BLOCK];
        block.palette[(word >> (index % CODES_PER_WORD * CODE_BITS)) as usize % PALETTE_LEN]
    }

    /// Calls `visitor` with the index and value of the elements of `range`, in order. It skips most repeated values.
    #[inline(always)]
    pub fn visit_values<B>(
        &self,
        range: Range<usize>,
        mut visitor: impl FnMut(usize, T) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if range.len() == 1 {
            return visitor(range.start, self.get(range.start));
        }
        let mut previous = None;
        for (block_index, word_index, mask) in iter_words(range) {
            let block = &self.0[block_index];
            let current = (block_index, block.words[word_index], mask);
            if previous.replace(current) != Some(current) {
                let word_start = block_index * BLOCK_LEN + word_index * CODES_PER_WORD;
                for (code, code_mask) in iter_codes(block.words[word_index], mask) {
                    visitor(word_start + code_mask.trailing_zeros() as usize / CODE_BITS, block.palette[code])?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// On failure, a prefix of `range` has been updated. `canonicalize` may be applied to any element.
    #[inline(always)]
    pub fn update_values(
        &mut self,
        range: Range<usize>,
        transform: &impl Fn(T) -> T,
        canonicalize: &impl Fn(T) -> T,
    ) -> Result<(), PaletteOverflow> {
        let mut previous = None;
        for (block_index, word_index, mask) in iter_words(range) {
            let block = &mut self.0[block_index];
            let current = (block_index, block.words[word_index], mask);
            if previous.replace(current) == Some(current) {
                block.words[word_index] = block.words[word_index - 1];
            } else if block.update_word(word_index, mask, transform).is_err() {
                // Compaction reassigns codes, which invalidates `previous`.
                previous = None;
                block.compact_palette(canonicalize);
                block.update_word(word_index, mask, transform)?;
            }
        }
        Ok(())
    }
}
