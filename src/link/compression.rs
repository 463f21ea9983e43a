//! Compression of stored IR text.

use std::borrow::Cow;
use std::io::{Read, Write};

use lz4_flex::frame::{FrameDecoder, FrameEncoder};

/// Smaller texts stay uncompressed, because CMake identifies a compiler by the strings in a small executable.
const MIN_COMPRESSED_SIZE: usize = 256 << 10;
const LZ4_MAGIC: [u8; 4] = 0x184d_2204_u32.to_le_bytes();

pub fn compress_text(text: &[u8]) -> Cow<'_, [u8]> {
    if text.len() < MIN_COMPRESSED_SIZE {
        return text.into();
    }
    let mut encoder = FrameEncoder::new(Vec::new());
    encoder.write_all(text).expect("writing to a Vec cannot fail");
    encoder.finish().expect("writing to a Vec cannot fail").into()
}

/// Returns `None` if `stored` is corrupt.
pub fn decompress_text(stored: &[u8]) -> Option<Vec<u8>> {
    if !stored.starts_with(&LZ4_MAGIC) {
        return Some(stored.to_vec());
    }
    let mut text = Vec::new();
    FrameDecoder::new(stored).read_to_end(&mut text).ok().map(|_| text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_texts_are_compressed_and_all_round_trip() {
        for (text, is_compressed) in
            [("fir.load\n".repeat(9), false), ("fir.load\n".repeat(MIN_COMPRESSED_SIZE / 8), true)]
        {
            let stored = compress_text(text.as_bytes());
            assert_eq!(
                (stored.len() < text.len() / 10, decompress_text(&stored)),
                (is_compressed, Some(text.clone().into_bytes()))
            );
        }
    }
}
