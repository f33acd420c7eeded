//! How a paper's protocol is run, and what it finds.

use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// How much of a protocol is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// A few frames and epochs, to test that every step runs.
    Smoke,
    /// A few minutes.
    Quick,
    /// As much as suits two cores.
    #[default]
    Standard,
    /// All of it.
    Full,
}

/// What both protocols take.
#[derive(Clone, Debug)]
pub struct Protocol {
    /// Where finished stages are kept, so that a second run resumes.
    pub folder: PathBuf,
    /// How much is run.
    pub scale: Scale,
    /// Sets the worlds and the routes.
    pub seed: u64,
    /// Where networks are trained.
    pub device: hereabouts::Device,
}

/// Tables, which display as Markdown.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Findings {
    pub title: String,
    pub notes: Vec<String>,
    pub tables: Vec<Table>,
}

/// One table, with a header as its first row, and notes on what was cut from it.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Table {
    pub title: String,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Table {
    pub(crate) fn new(title: &str, header: &[&str]) -> Self {
        Self { title: title.into(), rows: vec![header.iter().map(|&cell| cell.into()).collect()], notes: Vec::new() }
    }

    pub(crate) fn row(&mut self, label: impl ToString, cells: impl IntoIterator<Item = String>) {
        self.rows.push([label.to_string()].into_iter().chain(cells).collect());
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "# {}", self.title)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n\n{note}"))?;
        self.tables.iter().try_for_each(|table| write!(f, "\n\n{table}"))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| self.rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
        let widths: Vec<usize> = (0..).map_while(width).collect();
        let rule = Vec::from_iter(widths.iter().map(|&width| "-".repeat(width)));
        writeln!(f, "## {}", self.title)?;
        for row in self.rows.iter().take(1).chain([&rule]).chain(self.rows.iter().skip(1)) {
            write!(f, "\n|")?;
            row.iter().zip(&widths).try_for_each(|(cell, &width)| write!(f, " {cell:width$} |"))?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n\n{note}"))
    }
}
