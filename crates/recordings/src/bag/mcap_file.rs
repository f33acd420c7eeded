//! MCAP files. The library's own readers copy out every message, so the framing is walked here, and images are skipped.

use super::contents::Contents;
use super::walk::Walker;
use crate::Problem;
use crate::ros::Wire;
use mcap::records::{Record, op};
use std::collections::HashMap;
use std::io::{Read, Seek};

/// The channel, the sequence number and two times.
const MESSAGE_HEADER: u64 = 22;

#[derive(Default)]
struct Tables {
    types: HashMap<u16, String>,
    streams: HashMap<u64, usize>,
    ended: bool,
}

pub fn scan(walker: &mut Walker<impl Read + Seek>, contents: &mut Contents) -> Result<(), Problem> {
    let mut tables = Tables::default();
    walker.skip(mcap::MAGIC.len() as u64)?;
    records(walker, &mut tables, contents)?;
    if tables.ended { Ok(()) } else { Err(Problem::Syntax("it has no end".into())) }
}

fn records(walker: &mut Walker<impl Read + Seek>, tables: &mut Tables, contents: &mut Contents) -> Result<(), Problem> {
    while !walker.is_done() && !tables.ended {
        match (walker.number::<1>()? as u8, walker.number::<8>()?) {
            (op::MESSAGE, length @ MESSAGE_HEADER..) => {
                let (channel, _, received, _) =
                    (walker.number::<2>()?, walker.skip(4)?, walker.number::<8>()?, walker.skip(8)?);
                let stream =
                    *tables.streams.get(&channel).ok_or_else(|| Problem::Syntax("a message has no channel".into()))?;
                walker.message(contents, stream, received as i64, length - MESSAGE_HEADER)?;
            }
            (op::CHUNK, _) => {
                let (_, unpacked_length, _, name_length) =
                    (walker.skip(16)?, walker.number::<8>()?, walker.skip(4)?, walker.number::<4>()?);
                let (codec, length) =
                    (String::from_utf8_lossy(walker.bytes(name_length)?).into_owned(), walker.number::<8>()?);
                // The records of a chunk that is not compressed simply follow.
                if !codec.is_empty() {
                    walker.compressed(&codec, length, unpacked_length, |chunk| records(chunk, tables, contents))?;
                }
            }
            (kind @ (op::SCHEMA | op::CHANNEL), length) => {
                match mcap::parse_record(kind, walker.bytes(length)?)
                    .map_err(|cause| Problem::Syntax(cause.to_string()))?
                {
                    Record::Schema { header, .. } => drop(tables.types.insert(header.id, header.name)),
                    Record::Channel(channel) => {
                        let wire = [("cdr", Wire::Cdr), ("ros1", Wire::Ros1)]
                            .into_iter()
                            .find(|(name, _)| *name == channel.message_encoding);
                        let kind = tables.types.get(&channel.schema_id).map_or("", String::as_str);
                        tables.streams.insert(
                            channel.id.into(),
                            contents.stream(&channel.topic, kind, wire.map(|(_, wire)| wire))?,
                        );
                    }
                    _ => {}
                }
            }
            (op::FOOTER, _) => tables.ended = true,
            (0, _) => return Err(Problem::Syntax(format!("there is no record at byte {}", walker.position - 9))),
            (_, length) => walker.skip(length)?,
        }
    }
    Ok(())
}
