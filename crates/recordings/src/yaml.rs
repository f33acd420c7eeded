//! YAML files.

use crate::Problem;
use serde::de::DeserializeOwned;
use std::path::Path;

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    let text = std::fs::read_to_string(path)?;
    serde_yaml_ng::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| Problem::Syntax(error.to_string()))
}

/// YAML can spell NaN and infinity.
pub fn require_finite<'a>(key: &str, values: impl IntoIterator<Item = &'a f64>) -> Result<(), Problem> {
    match values.into_iter().find(|value| !value.is_finite()) {
        Some(value) => Err(Problem::value(key, format!("holds {value}, which is not a finite number"))),
        None => Ok(()),
    }
}
