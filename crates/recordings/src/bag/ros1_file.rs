//! ROS 1 bags, format 2.0. Each record is a header of `name=value` fields and a body, each after its length.

use super::contents::Contents;
use super::walk::Walker;
use crate::Problem;
use crate::ros::Wire;
use hereabouts_core::timeline::SECOND;
use std::collections::HashMap;
use std::io::{Read, Seek};

pub const MAGIC: &[u8] = b"#ROSBAG V2.0\n";
const MESSAGE: u64 = 2;
const BAG_HEADER: u64 = 3;
const CHUNK: u64 = 5;
const CONNECTION: u64 = 7;

#[derive(Default)]
struct Tables {
    streams: HashMap<u64, usize>,
    /// Where the index starts. Zero until the recorder has closed the bag.
    index: u64,
}

pub fn scan(walker: &mut Walker<impl Read + Seek>, contents: &mut Contents) -> Result<(), Problem> {
    let mut tables = Tables::default();
    walker.skip(MAGIC.len() as u64)?;
    records(walker, &mut tables, contents)?;
    if (1..=walker.position).contains(&tables.index) { Ok(()) } else { Err(Problem::Syntax("it has no index".into())) }
}

fn records(walker: &mut Walker<impl Read + Seek>, tables: &mut Tables, contents: &mut Contents) -> Result<(), Problem> {
    let mut header = Vec::new();
    while !walker.is_done() {
        let header_length = walker.number::<4>()?;
        walker.bytes(header_length)?.clone_into(&mut header);
        let length = walker.number::<4>()?;
        match number(&header, "op")? {
            MESSAGE => {
                let stream = *tables
                    .streams
                    .get(&number(&header, "conn")?)
                    .ok_or_else(|| Problem::Syntax("a message has no connection".into()))?;
                let time = number(&header, "time")?;
                walker.message(contents, stream, i64::from(time as u32) * SECOND + (time >> 32) as i64, length)?;
            }
            // The records of a chunk that is not compressed simply follow.
            CHUNK if field(&header, "compression")? == b"none" => {}
            CHUNK => {
                // A chunk's length is written when it is closed.
                let (codec, length) = (text(&header, "compression")?, if length == 0 { u64::MAX } else { length });
                walker
                    .compressed(&codec, length, number(&header, "size")?, |chunk| records(chunk, tables, contents))?;
            }
            CONNECTION => {
                let stream = contents.stream(
                    &text(&header, "topic")?,
                    &text(walker.bytes(length)?, "type")?,
                    Some(Wire::Ros1),
                )?;
                tables.streams.insert(number(&header, "conn")?, stream);
            }
            kind => {
                if kind == BAG_HEADER {
                    tables.index = number(&header, "index_pos")?;
                }
                walker.skip(length)?;
            }
        }
    }
    Ok(())
}

fn field<'a>(mut fields: &'a [u8], name: &str) -> Result<&'a [u8], Problem> {
    let mut all = std::iter::from_fn(|| {
        let length = u32::from_le_bytes(*fields.split_off(..4)?.as_array()?);
        fields.split_off(..length as usize)
    });
    let found = all.find_map(|field| field.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
    found.ok_or_else(|| Problem::Syntax(format!("a record has no `{name}`")))
}

fn number(fields: &[u8], name: &str) -> Result<u64, Problem> {
    Ok(field(fields, name)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn text(fields: &[u8], name: &str) -> Result<String, Problem> {
    Ok(String::from_utf8_lossy(field(fields, name)?).into_owned())
}
