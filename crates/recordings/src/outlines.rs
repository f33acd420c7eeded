//! `rooms.yaml`.

use crate::error::reading;
use crate::{Problem, ReadError, yaml};
use hereabouts_core::Outline;
use std::path::Path;

/// A YAML mapping's entries, with any repeated keys.
struct Entries(Vec<(String, Vec<[f64; 2]>)>);

impl<'de> serde::Deserialize<'de> for Entries {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> serde::de::Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("room names, each with a list of [x, y] corners")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// Reads room names, each with its polygon's corners. A name that appears twice is a room in two parts.
pub fn read_outlines(path: &Path) -> Result<Vec<Outline>, ReadError> {
    reading(path, || {
        let Entries(rooms) = yaml::read(path)?;
        if rooms.is_empty() {
            return Err(Problem::Syntax("it lists no rooms".into()));
        }
        let checked = rooms.into_iter().map(|(room, corners)| {
            yaml::require_finite(&room, corners.as_flattened())?;
            if corners.len() < 3 {
                return Err(Problem::value(&room, format!("has {} corners, but a room needs 3", corners.len())));
            }
            Ok(Outline { room, corners })
        });
        checked.collect()
    })
}

pub(crate) fn text(outlines: &[Outline]) -> String {
    // A JSON string is a YAML one too, and always on one line.
    outlines
        .iter()
        .map(|outline| format!("{}: {:?}\n", serde_json::Value::from(outline.room.as_str()), outline.corners))
        .collect()
}
