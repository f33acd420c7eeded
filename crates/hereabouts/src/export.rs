//! A map's points, for viewers such as MeshLab and CloudCompare.

use crate::{Error, Map, write_atomically};
use std::path::Path;

/// Writes the map's points as ASCII PLY, in metres in the map frame, and returns how many there are.
pub fn export_ply(map: &Map, path: impl AsRef<Path>) -> Result<usize, Error> {
    let points = map.model.points().ok_or(Error::NothingToExport(map.method()))?;
    write_atomically(path.as_ref(), |out| {
        writeln!(out, "ply\nformat ascii 1.0\nelement vertex {}", points.len())?;
        writeln!(out, "property double x\nproperty double y\nproperty double z\nend_header")?;
        points.iter().try_for_each(|[x, y, z]| writeln!(out, "{x:.4} {y:.4} {z:.4}"))
    })?;
    Ok(points.len())
}
