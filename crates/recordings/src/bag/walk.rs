//! Steps through the records of a file, or of an unpacked chunk, reading only what is wanted.

use super::contents::Contents;
use crate::Problem;
use std::borrow::Cow;
use std::io::{self, Cursor, Read, Seek};

/// The most that a message or an unpacked chunk may hold: a raw picture of 80 megapixels fits.
pub const MAX_BYTES: u64 = 256 << 20;
pub const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// Where a message lies. In a database, `offset` is its row.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub file: usize,
    pub chunk: Option<Chunk>,
    pub offset: u64,
    pub length: u64,
}

/// Compressed records in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chunk {
    pub offset: u64,
    pub length: u64,
    unpacked_length: u64,
    codec: Codec,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Codec {
    Zstd,
    Lz4,
    Bz2,
}

pub struct Walker<Source> {
    source: Source,
    pub position: u64,
    end: u64,
    file: usize,
    chunk: Option<Chunk>,
    buffer: Vec<u8>,
}

pub type ChunkWalker = Walker<Cursor<Vec<u8>>>;

impl<Source: Read + Seek> Walker<Source> {
    pub fn new(source: Source, end: u64, file: usize, chunk: Option<Chunk>) -> Self {
        Self { source, position: 0, end, file, chunk, buffer: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.position >= self.end
    }

    /// The next bytes. No memory is taken for more than there are.
    pub fn bytes(&mut self, length: u64) -> Result<&[u8], Problem> {
        self.advance(length)?;
        self.buffer.resize(within_limit(length)?, 0);
        self.source.read_exact(&mut self.buffer)?;
        Ok(&self.buffer)
    }

    /// A little-endian number of `N` bytes.
    pub fn number<const N: usize>(&mut self) -> Result<u64, Problem> {
        let mut bytes = [0; 8];
        self.advance(N as u64)?;
        self.source.read_exact(&mut bytes[..N])?;
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn skip(&mut self, length: u64) -> Result<(), Problem> {
        self.advance(length)?;
        Ok(self.source.seek_relative(length as i64)?)
    }

    /// Hands the next `length` bytes to a stream as a message, or as much of their start as that wants.
    pub fn message(
        &mut self,
        contents: &mut Contents,
        stream: usize,
        received: i64,
        length: u64,
    ) -> Result<(), Problem> {
        let (place, wanted) =
            (Place { file: self.file, chunk: self.chunk, offset: self.position, length }, contents.wanted(stream));
        let start = length.min(wanted as u64);
        if self.bytes(start)?.starts_with(&ZSTD_MAGIC) {
            self.position = place.offset;
            self.source.seek_relative(-(start as i64))?;
            self.bytes(length)?;
        } else {
            self.skip(length - start)?;
        }
        contents.add(stream, received, &self.buffer, place)
    }

    /// Walks the records of the next `length` bytes, which are compressed. Those of a chunk that is cut off count too.
    pub fn compressed(
        &mut self,
        codec: &str,
        length: u64,
        unpacked_length: u64,
        walk: impl FnOnce(&mut ChunkWalker) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let codec = match codec {
            _ if self.chunk.is_some() => return Err(Problem::Syntax("a chunk holds another".into())),
            "zstd" => Codec::Zstd,
            "lz4" => Codec::Lz4,
            "bz2" => Codec::Bz2,
            other => return Err(Problem::Syntax(format!("a chunk has the unknown compression {other:.20?}"))),
        };
        let chunk =
            Chunk { offset: self.position, length: length.min(self.end - self.position), unpacked_length, codec };
        let (bytes, is_whole) = chunk.unpack(self.bytes(chunk.length)?)?;
        let end = bytes.len() as u64;
        walk(&mut Walker::new(Cursor::new(bytes), end, self.file, Some(chunk)))?;
        if is_whole {
            Ok(())
        } else {
            Err(Problem::Syntax(format!("the chunk at byte {} cannot be unpacked", chunk.offset)))
        }
    }

    fn advance(&mut self, length: u64) -> Result<(), Problem> {
        if length > self.end - self.position {
            let at = self.chunk.map_or(self.position, |chunk| chunk.offset);
            return Err(Problem::Syntax(format!("the record at byte {at} is not whole")));
        }
        self.position += length;
        Ok(())
    }
}

impl Chunk {
    /// As much as can be unpacked, and whether that is all.
    pub fn unpack(&self, packed: &[u8]) -> Result<(Vec<u8>, bool), Problem> {
        // A ROS 1 bag's last chunk has no stated length until it is closed.
        let limit = if self.unpacked_length == 0 { MAX_BYTES } else { self.unpacked_length };
        let mut bytes = Vec::with_capacity(within_limit(self.unpacked_length)?);
        let decoder: Box<dyn Read> = match self.codec {
            Codec::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
            Codec::Lz4 => Box::new(lz4::Decoder::new(packed)?),
            Codec::Bz2 => Box::new(bzip2::bufread::BzDecoder::new(packed)),
        };
        let is_whole =
            decoder.take(limit).read_to_end(&mut bytes).is_ok_and(|length| length as u64 == self.unpacked_length);
        Ok((bytes, is_whole))
    }
}

/// The first `wanted` bytes of a message that rosbag2 compressed on its own. No other message starts as those do.
pub fn unpacked(message: &[u8], wanted: usize) -> io::Result<Cow<'_, [u8]>> {
    if !message.starts_with(&ZSTD_MAGIC) {
        return Ok(message.into());
    }
    let mut bytes = Vec::new();
    zstd::Decoder::with_buffer(message)?.take(MAX_BYTES.min(wanted as u64)).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

pub fn within_limit(length: u64) -> Result<usize, Problem> {
    match length {
        ..=MAX_BYTES => Ok(length as usize),
        _ => {
            Err(Problem::Limit(format!("it has a message or a chunk of {length} bytes, but the limit is {MAX_BYTES}")))
        }
    }
}
