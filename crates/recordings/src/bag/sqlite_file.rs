//! rosbag2's SQLite files.

use super::contents::Contents;
use super::walk::{Place, ZSTD_MAGIC, within_limit};
use crate::Problem;
use crate::ros::Wire;
use rusqlite::{Connection, MAIN_DB, OpenFlags};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub struct Database(Mutex<Connection>);

impl From<rusqlite::Error> for Problem {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Syntax(cause.to_string())
    }
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        // Unless it is told that the file cannot change, SQLite leaves its own files beside it, or fails in a read-only
        // folder. But then it ignores the log in which a recorder that lost power left its last messages.
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let immutable = u8::from(!Path::new(&log).metadata().is_ok_and(|log| log.len() > 0));
        let escaped: String = std::path::absolute(path)?
            .as_os_str()
            .as_encoded_bytes()
            .iter()
            .map(|byte| format!("%{byte:02x}"))
            .collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(format!("file:{escaped}?immutable={immutable}"), flags)?;
        // The first lets a file be read that is shorter than its header says. Nothing can be written in any case.
        connection.execute_batch("PRAGMA writable_schema = ON; PRAGMA trusted_schema = OFF;")?;
        let tables: u8 = connection.query_row(
            "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('topics', 'messages')",
            [],
            |row| row.get(0),
        )?;
        if tables == 2 {
            Ok(Self(Mutex::new(connection)))
        } else {
            Err(Problem::Syntax("this database is not a bag".into()))
        }
    }

    pub fn scan(&self, file: usize, contents: &mut Contents) -> Result<(), Problem> {
        let (connection, mut streams) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), HashMap::<i64, usize>::new());
        let mut topics = connection.prepare("SELECT id, name, type, serialization_format = 'cdr' FROM topics")?;
        for topic in topics.query_map([], |row| <(i64, String, String, bool)>::try_from(row))? {
            let (id, name, kind, is_cdr) = topic?;
            streams.insert(id, contents.stream(&name, &kind, is_cdr.then_some(Wire::Cdr))?);
        }
        // Only short messages come with their rows. Taking a long one's length does not read it.
        let mut messages = connection.prepare(
            "SELECT id, topic_id, timestamp, length(data), iif(length(data) < 2048, data, NULL) FROM messages",
        )?;
        let (mut rows, mut bytes) = (messages.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let (id, length): (i64, u32) = (row.get(0)?, row.get::<_, Option<u32>>(3)?.unwrap_or(0));
            let stream = *streams.get(&row.get(1)?).ok_or_else(|| Problem::Syntax("a message has no topic".into()))?;
            let (place, wanted) =
                (Place { file, chunk: None, offset: id as u64, length: length.into() }, contents.wanted(stream));
            if let Ok(short) = row.get_ref(4)?.as_blob() {
                contents.add(stream, row.get(2)?, short, place)?;
                continue;
            }
            bytes.clear();
            if wanted.min(length as usize) > 0 {
                read_start(&connection, id, wanted, &mut bytes)?;
            }
            if bytes.starts_with(&ZSTD_MAGIC) {
                read_start(&connection, id, usize::MAX, &mut bytes)?;
            }
            contents.add(stream, row.get(2)?, &bytes, place)?;
        }
        Ok(())
    }

    pub fn read(&self, row: u64) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        read_start(&self.0.lock().unwrap_or_else(PoisonError::into_inner), row as i64, usize::MAX, &mut bytes)
            .map(|()| bytes)
    }
}

fn read_start(connection: &Connection, row: i64, wanted: usize, bytes: &mut Vec<u8>) -> Result<(), Problem> {
    let blob = connection.blob_open(MAIN_DB, c"messages", c"data", row, true)?;
    bytes.resize(within_limit(blob.len().min(wanted) as u64)?, 0);
    Ok(blob.read_at_exact(bytes, 0)?)
}
