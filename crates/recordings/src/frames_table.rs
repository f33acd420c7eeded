//! `frames.csv`.

use crate::{Problem, units};
use csv::{ReaderBuilder, StringRecord, Trim};
use hereabouts_core::{Frame, Pose, pose};

const MAX_TITLE_LINES: usize = 20;
/// The units that a column's name may end in, as in `yaw_deg` or `x (mm)`: for lengths, headings and times.
const UNITS: [&[(&str, f64)]; 3] = [
    &[("m", 1.0), ("cm", 0.01), ("mm", 0.001)],
    &[("rad", 1.0), ("radians", 1.0), ("deg", DEGREE), ("degrees", DEGREE), ("°", DEGREE)],
    &[("s", 1.0), ("ms", 1e-3), ("ns", 1e-9)],
];
const DEGREE: f64 = std::f64::consts::PI / 180.0;
const POSE: [&str; 3] = ["x", "y", "yaw"];
const ODOMETRY: [&str; 3] = ["odom_x", "odom_y", "odom_yaw"];

#[derive(Clone, Copy)]
struct Column {
    name: &'static str,
    index: usize,
    /// Metres, radians or seconds to one of its units, if its name gives those.
    unit: Option<f64>,
}

struct Header(StringRecord);

struct Row {
    decimal_comma: bool,
    cells: StringRecord,
    line: u64,
}

/// The frames of a table. Only `image` is required; a row whose x, y and yaw are all empty has no pose.
pub fn parse(text: &str) -> Result<Vec<Frame>, Problem> {
    let (header_at, delimiter) = find_header(text);
    let body = &text[header_at..];
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(body.as_bytes());
    let records = reader.records().filter(|record| !record.as_ref().is_ok_and(|cells| cells.as_slice().is_empty()));
    let records = records.collect::<Result<Vec<_>, _>>().map_err(|error| Problem::Syntax(error.to_string()))?;
    // With commas between cells, a comma in a number could as well mark thousands.
    let decimal_comma = delimiter != b','
        && records.iter().flatten().any(|cell| cell.contains(',') && cell.replace(',', ".").parse::<f64>().is_ok());
    let (mut records, title_lines) = (records.into_iter(), text[..header_at].lines().count() as u64);
    let header = Header(records.next().ok_or(Problem::NoFrames)?);
    let (image, time, room) = (header.require("image")?, header.find("time")?, header.find("room")?);
    let (pose, odometry) = (header.find_all(POSE)?, header.find_all(ODOMETRY)?);

    if records.len() > crate::MAX_FRAMES {
        return Err(Problem::too_many_frames());
    }
    let mut written = [Vec::new(), Vec::new()];
    let frames = records.map(|cells| {
        let row = Row {
            decimal_comma,
            line: title_lines + cells.position().map_or(0, |position| line_at(body, position)),
            cells,
        };
        if row.cells.len() < header.0.len() || row.cells.iter().skip(header.0.len()).any(|cell| !cell.is_empty()) {
            return Err(Problem::RowLength { line: row.line, actual: row.cells.len(), expected: header.0.len() });
        }
        let mut pose_of = |kind: usize, columns: Option<[Column; 3]>| {
            let numbers = columns.map_or(Ok(None), |columns| row.pose(columns))?;
            written[kind].extend(numbers);
            Ok::<_, Problem>(numbers.map(|[x, y, yaw]| pose::planar(x, y, yaw)))
        };
        Ok(Frame {
            image: row.require(image)?.into(),
            time: time.filter(|&time| row.text(time).is_some()).map(|time| row.number(time)).transpose()?,
            map_from_base: pose_of(0, pose)?,
            room: room.and_then(|room| row.text(room)).map(String::from),
            odom_from_base: pose_of(1, odometry)?,
            mount: None,
        })
    });
    let frames: Vec<Frame> = frames.collect::<Result<_, _>>()?;
    for ([.., yaw], written) in
        [pose, odometry].into_iter().zip(&written).filter_map(|(columns, written)| Some((columns?, written)))
    {
        yaw.unit.map_or_else(|| units::check_headings(yaw.name, written), |_| Ok(()))?;
    }
    units::check_positions(frames.iter().filter_map(|frame| Some((frame.time, frame.map_from_base.as_ref()?))))?;
    units::check_positions(frames.iter().filter_map(|frame| Some((frame.time, frame.odom_from_base.as_ref()?))))?;
    check_room_spellings(&frames)?;
    if frames.is_empty() { Err(Problem::NoFrames) } else { Ok(frames) }
}

/// Frames as a table, with every column.
pub fn text(frames: &[Frame]) -> std::io::Result<Vec<u8>> {
    let cells = |pose: Option<Pose>| {
        pose.map(|pose| {
            [pose.translation.x, pose.translation.y, pose::rpy(&pose)[2]].map(|value| format!("{value:.5}"))
        })
        .unwrap_or_default()
    };
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record([&["image", "time"][..], &POSE, &["room"], &ODOMETRY].concat())?;
    for frame in frames {
        let (time, room) =
            (frame.time.map(|time| format!("{time:.6}")).unwrap_or_default(), frame.room.clone().unwrap_or_default());
        table.write_record(
            [&[frame.image.clone(), time][..], &cells(frame.map_from_base), &[room], &cells(frame.odom_from_base)]
                .concat(),
        )?;
    }
    table.into_inner().map_err(|error| error.into_error())
}

/// "Hall" and "hall" are far more likely one room typed twice than two rooms, but either is a guess.
pub fn check_room_spellings(frames: &[Frame]) -> Result<(), Problem> {
    let mut spellings = std::collections::HashMap::new();
    frames.iter().filter_map(|frame| frame.room.as_ref()).try_for_each(|room| {
        let first = *spellings.entry(room.trim_end_matches('.').to_lowercase()).or_insert(room);
        if first == room { Ok(()) } else { Err(Problem::RoomSpellings(first.clone(), room.clone())) }
    })
}

/// Where the header starts, under any title, and what separates its cells. It is the first line that names `image`.
fn find_header(text: &str) -> (usize, u8) {
    let mut start = 0;
    for line in text.split_inclusive('\n').take(MAX_TITLE_LINES + 1) {
        let is_image = |cell: &str| cell.trim().trim_matches(['\u{feff}', '"']).eq_ignore_ascii_case("image");
        if let Some(delimiter) =
            [b',', b';', b'\t'].into_iter().find(|&delimiter| line.split(char::from(delimiter)).any(is_image))
        {
            return (start, delimiter);
        }
        start += line.len();
    }
    (0, b',')
}

/// The reader's position lies before any blank lines, and before the LF of a CRLF.
fn line_at(text: &str, position: &csv::Position) -> u64 {
    let ahead = text.bytes().skip(position.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
    position.line() + ahead.filter(|&byte| byte == b'\n').count() as u64
}

impl Header {
    fn find(&self, name: &'static str) -> Result<Option<Column>, Problem> {
        let units = match name.trim_start_matches("odom_") {
            "x" | "y" => UNITS[0],
            "yaw" => UNITS[1],
            "time" => UNITS[2],
            _ => &[],
        };
        let found =
            self.0.iter().enumerate().filter_map(|(index, cell)| match cell.to_lowercase().strip_prefix(name)? {
                "" => Some(Column { name, index, unit: None }),
                rest => {
                    let word = rest.strip_prefix([' ', '_', '(', '[', '/'])?.trim_matches([' ', '(', ')', '[', ']']);
                    units.iter().find(|unit| unit.0 == word).map(|unit| Column { name, index, unit: Some(unit.1) })
                }
            });
        // A plain name goes before one with a unit, since a table may give a heading both ways.
        let (plain, with_unit): (Vec<_>, Vec<_>) = found.partition(|column| column.unit.is_none());
        match plain[..] {
            [_, _, ..] => Err(Problem::RepeatedColumn(name)),
            _ => Ok(plain.into_iter().chain(with_unit).next()),
        }
    }

    fn require(&self, column: &'static str) -> Result<Column, Problem> {
        let header = || format!("{:.200}", format!("{:?}", self.0.iter().collect::<Vec<_>>()));
        self.find(column)?.ok_or_else(|| Problem::MissingColumn { column, header: header() })
    }

    /// Columns that come together or not at all.
    fn find_all(&self, [a, b, c]: [&'static str; 3]) -> Result<Option<[Column; 3]>, Problem> {
        if self.find(a)?.or(self.find(b)?).or(self.find(c)?).is_none() {
            return Ok(None);
        }
        Ok(Some([self.require(a)?, self.require(b)?, self.require(c)?]))
    }
}

impl Row {
    fn text(&self, column: Column) -> Option<&str> {
        self.cells.get(column.index).filter(|cell| !cell.is_empty())
    }

    fn require(&self, column: Column) -> Result<&str, Problem> {
        self.text(column).ok_or(Problem::EmptyCell { line: self.line, column: column.name })
    }

    fn number(&self, column: Column) -> Result<f64, Problem> {
        let value = self.require(column)?;
        if self.decimal_comma && value.contains('.') {
            return Err(Problem::MixedDecimals { line: self.line, column: column.name, value: value.into() });
        }
        let number = if self.decimal_comma { value.replace(',', ".").parse() } else { value.parse() };
        let number =
            number.ok().filter(|number: &f64| number.is_finite()).map(|number| number * column.unit.unwrap_or(1.0));
        number.ok_or_else(|| Problem::NotANumber { line: self.line, column: column.name, value: value.into() })
    }

    /// x, y and yaw.
    fn pose(&self, columns @ [x, y, yaw]: [Column; 3]) -> Result<Option<[f64; 3]>, Problem> {
        if columns.iter().all(|&column| self.text(column).is_none()) {
            return Ok(None);
        }
        Ok(Some([self.number(x)?, self.number(y)?, self.number(yaw)?]))
    }
}
