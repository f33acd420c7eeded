//! Nav2 occupancy maps: a YAML file that names an image.

use crate::error::reading;
use crate::{Problem, ReadError, yaml};
use hereabouts_core::{FloorPlan, Occupancy, Size};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
struct MapFile {
    image: PathBuf,
    resolution: f64,
    origin: [f64; 3],
    negate: Option<Flag>,
    occupied_thresh: f64,
    free_thresh: f64,
    #[serde(default)]
    mode: Mode,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Flag {
    Word(bool),
    Number(u8),
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Trinary,
    Scale,
    Raw,
}

/// Reads a Nav2 map. Cells between the two thresholds become unknown.
pub fn read_floor_plan(path: &Path) -> Result<FloorPlan, ReadError> {
    let file: MapFile = reading(path, || {
        let file: MapFile = yaml::read(path)?;
        yaml::require_finite("origin", &file.origin)?;
        let sound = file.resolution.is_finite() && file.resolution > 0.0;
        if sound { Ok(file) } else { Err(Problem::value("resolution", "must be a positive number of metres")) }
    })?;
    let image_path = path.with_file_name("").join(&file.image);
    let picture = reading(&image_path, || {
        let reader = image::ImageReader::open(&image_path)?.with_guessed_format()?;
        Ok(reader.decode().map_err(|error| Problem::Syntax(error.to_string()))?.into_luma_alpha8())
    })?;
    let negated = matches!(file.negate, Some(Flag::Word(true) | Flag::Number(1..)));
    let occupancy = |&image::LumaA([grey, alpha])| {
        let chance = match file.mode {
            Mode::Raw => f64::from(grey) / 100.0,
            _ if negated => f64::from(grey) / 255.0,
            _ => 1.0 - f64::from(grey) / 255.0,
        };
        match chance {
            _ if alpha < 255 || chance > 1.0 => Occupancy::Unknown,
            _ if chance > file.occupied_thresh => Occupancy::Occupied,
            _ if chance < file.free_thresh => Occupancy::Free,
            _ => Occupancy::Unknown,
        }
    };
    Ok(FloorPlan {
        size: Size { width: picture.width() as usize, height: picture.height() as usize },
        resolution_m: file.resolution,
        origin: file.origin,
        cells: picture.pixels().map(occupancy).collect(),
    })
}

/// Writes `floor.pgm` beside the YAML file at `path`, with the values that Nav2's own map saver uses.
pub(crate) fn write(plan: &FloorPlan, path: &Path) -> std::io::Result<()> {
    let FloorPlan { size: Size { width, height }, resolution_m, origin, cells } = plan;
    let mut picture = format!("P5\n{width} {height}\n255\n").into_bytes();
    picture.extend(cells.iter().map(|cell| match cell {
        Occupancy::Free => 254,
        Occupancy::Occupied => 0,
        Occupancy::Unknown => 205,
    }));
    std::fs::write(path.with_file_name("floor.pgm"), picture)?;
    let thresholds = "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196";
    std::fs::write(path, format!("image: floor.pgm\nresolution: {resolution_m}\norigin: {origin:?}\n{thresholds}\n"))
}
