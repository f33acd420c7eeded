//! Answers as a table, a trajectory or JSON lines.

use crate::Answer;
use hereabouts_core::{Frame, pose};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

/// How answers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EstimatesFormat {
    /// A row for each frame.
    #[default]
    Csv,
    /// An object for each frame, with the table's columns as keys.
    JsonLines,
    /// A TUM trajectory of the answered frames. A frame without a time gets its number.
    Tum,
}

impl EstimatesFormat {
    /// The format that a file's extension asks for, if any.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "json" | "jsonl" => Some(Self::JsonLines),
            "tum" => Some(Self::Tum),
            _ => None,
        }
    }
}

#[derive(Default, Serialize)]
struct Row<'a> {
    image: Cow<'a, str>,
    time: Option<f64>,
    status: &'static str,
    x: Option<f64>,
    y: Option<f64>,
    yaw: Option<f64>,
    z: Option<f64>,
    roll: Option<f64>,
    pitch: Option<f64>,
    cov_xx: Option<f32>,
    cov_xy: Option<f32>,
    cov_yy: Option<f32>,
    cov_yaw: Option<f32>,
    room: Option<Cow<'a, str>>,
    room_confidence: Option<f64>,
    inliers: Option<usize>,
}

/// Writes answers one by one.
pub struct EstimatesWriter<Out> {
    out: Out,
    format: EstimatesFormat,
    written: usize,
}

impl<Out: Write> EstimatesWriter<Out> {
    /// Nothing is written yet.
    pub fn new(out: Out, format: EstimatesFormat) -> Self {
        Self { out, format, written: 0 }
    }

    /// Writes one frame's answer in a single write, after the table's header if it is the first.
    pub fn write(&mut self, frame: &Frame, answer: &Answer) -> io::Result<()> {
        let (row, mut line) = (Row::new(frame, answer), Vec::new());
        match (self.format, &answer.outcome) {
            (EstimatesFormat::Csv, _) => {
                let mut table = csv::WriterBuilder::new()
                    .has_headers(self.written == 0)
                    .buffer_capacity(256)
                    .from_writer(&mut line);
                table.serialize(Row { image: inert(row.image), room: row.room.map(inert), ..row })?;
            }
            (EstimatesFormat::JsonLines, _) => writeln!(line, "{}", serde_json::to_string(&row)?)?,
            (EstimatesFormat::Tum, Err(_)) => {}
            (EstimatesFormat::Tum, Ok(estimate)) => {
                let (time, at, turn) = (
                    frame.time.unwrap_or(self.written as f64),
                    estimate.map_from_base.translation,
                    estimate.map_from_base.rotation,
                );
                writeln!(
                    line,
                    "{time:.6} {:.5} {:.5} {:.5} {:.7} {:.7} {:.7} {:.7}",
                    at.x, at.y, at.z, turn.i, turn.j, turn.k, turn.w
                )?;
            }
        }
        self.written += 1;
        self.out.write_all(&line)
    }
}

/// Writes each frame's answer, in order.
pub fn write_estimates<'a>(
    out: &mut dyn Write,
    format: EstimatesFormat,
    answers: impl IntoIterator<Item = (&'a Frame, &'a Answer)>,
) -> io::Result<()> {
    let mut writer = EstimatesWriter::new(out, format);
    answers.into_iter().try_for_each(|(frame, answer)| writer.write(frame, answer))
}

impl<'a> Row<'a> {
    fn new(frame: &'a Frame, answer: &'a Answer) -> Self {
        let rounded = |value: f64| Some((value * 1e5).round() / 1e5 + 0.0);
        let mut row =
            Self { image: (&frame.image).into(), time: frame.time, status: answer.status(), ..Self::default() };
        if let Some(room) = &answer.room {
            (row.room, row.room_confidence) = (Some((&room.name).into()), rounded(room.confidence));
        }
        if let Ok(estimate) = &answer.outcome {
            let covariance = &estimate.covariance;
            [row.x, row.y, row.z] = estimate.map_from_base.translation.vector.data.0[0].map(rounded);
            [row.roll, row.pitch, row.yaw] = pose::rpy(&estimate.map_from_base).map(rounded);
            [row.cov_xx, row.cov_xy, row.cov_yy, row.cov_yaw] =
                [covariance[(0, 0)], covariance[(0, 1)], covariance[(1, 1)], estimate.yaw_variance()]
                    .map(|value| Some(value as f32));
            row.inliers = Some(estimate.inliers);
        }
        row
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: Cow<str>) -> Cow<str> {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err();
    if formula { format!("'{text}").into() } else { text }
}
