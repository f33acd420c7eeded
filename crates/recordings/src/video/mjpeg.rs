//! Cuts a stream of JPEG files apart. Their markers are followed, since a thumbnail within one also ends as a file does.

use crate::Problem;
use std::io::{BufRead, Read};

/// The most that a picture, or what lies between two, may hold.
const MAX_BYTES: u64 = 64 << 20;
const START: u8 = 0xd8;
const END: u8 = 0xd9;

/// Reads one picture into `bytes`, as far as the stream goes, and returns how many bytes came before it.
pub fn read_frame(source: &mut impl BufRead, bytes: &mut Vec<u8>) -> Result<u64, Problem> {
    let (mut source, mut begun) = (source.take(MAX_BYTES), false);
    while source.read_until(0xff, bytes)? > 0 {
        let Some(&marker) = source.fill_buf()?.first().filter(|&&marker| marker != 0xff) else { continue };
        source.consume(1);
        bytes.push(marker);
        match marker {
            // A start within a picture means that the one before was cut off, and it is dropped.
            START => {
                bytes.drain(..bytes.len() - 2);
                begun = true;
            }
            _ if !begun => bytes.clear(),
            END => break,
            // A stuffed byte and the restart markers stand alone. All others give their segment's length.
            0 | 1 | 0xd0..=0xd7 => {}
            _ => {
                source.by_ref().take(2).read_to_end(bytes)?;
                let length = bytes.last_chunk().map_or(0, |&length| u16::from_be_bytes(length));
                source.by_ref().take(length.saturating_sub(2).into()).read_to_end(bytes)?;
            }
        }
    }
    if source.limit() == 0 {
        return Err(Problem::Limit(format!("no picture ends within {MAX_BYTES} bytes, which is the limit")));
    }
    if !begun {
        bytes.clear();
    }
    Ok(MAX_BYTES - source.limit() - bytes.len() as u64)
}
