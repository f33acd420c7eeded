//! `camera.yaml` and `mount.yaml`.

use crate::error::reading;
use crate::{Problem, ReadError, yaml};
use hereabouts_core::{Lens, LensModel, Mount, Size};
use serde::Deserialize;
use std::f64::consts::TAU;
use std::path::Path;

/// No robot carries a camera this far from its base, so a larger offset is in other units.
const MAX_OFFSET_M: f64 = 10.0;

#[derive(Deserialize)]
struct CameraFile {
    image_width: u32,
    image_height: u32,
    camera_matrix: Matrix<[f64; 9]>,
    distortion_model: Option<String>,
    distortion_coefficients: Option<Matrix<Vec<f64>>>,
}

#[derive(Deserialize)]
struct Matrix<T> {
    data: T,
}

#[derive(Deserialize)]
struct MountFile {
    xyz: [f64; 3],
    rpy: [f64; 3],
}

/// Reads a ROS camera calibration. `None` if its matrix is all zeros, as an uncalibrated camera's is.
pub fn read_lens(path: &Path) -> Result<Option<Lens>, ReadError> {
    reading(path, || {
        let file: CameraFile = yaml::read(path)?;
        let [fx, _, cx, _, fy, cy, ..] = file.camera_matrix.data;
        if [fx, fy, cx, cy] == [0.0; 4] {
            return Ok(None);
        }
        let coefficients = file.distortion_coefficients.map_or(Vec::new(), |matrix| matrix.data);
        let size = Size { width: file.image_width as usize, height: file.image_height as usize };
        lens_of(size, [fx, fy], [cx, cy], file.distortion_model.as_deref().unwrap_or(""), &coefficients).map(Some)
    })
}

/// A lens from the parts of a ROS calibration.
pub(crate) fn lens_of(
    size: Size,
    focal_px: [f64; 2],
    centre_px: [f64; 2],
    model: &str,
    coefficients: &[f64],
) -> Result<Lens, Problem> {
    let model = match model {
        // Some drivers send all eight coefficients under the five-coefficient name.
        "plumb_bob" | "" if coefficients.len() <= LensModel::PlumbBob.coefficients() => LensModel::PlumbBob,
        "plumb_bob" | "" | "rational_polynomial" => LensModel::RationalPolynomial,
        "equidistant" | "fisheye" => LensModel::Equidistant,
        other => {
            let fault = format!("is {other:?}, but must be plumb_bob, rational_polynomial or equidistant");
            return Err(Problem::value("distortion_model", fault));
        }
    };
    Ok(Lens::new(size, focal_px, centre_px, model, coefficients)?)
}

/// Reads a mount: `xyz` in metres and `rpy` in radians, as in a URDF joint.
pub fn read_mount(path: &Path) -> Result<Mount, ReadError> {
    reading(path, || {
        let MountFile { xyz, rpy } = yaml::read(path)?;
        for (key, values, limit, unit) in [("xyz", xyz, MAX_OFFSET_M, "metres"), ("rpy", rpy, TAU, "radians")] {
            yaml::require_finite(key, &values)?;
            if let Some(value) = values.iter().find(|value| value.abs() > limit) {
                return Err(Problem::value(key, format!("holds {value}, which is too large to be in {unit}")));
            }
        }
        Ok(Mount::from_xyz_rpy(xyz, rpy))
    })
}

/// A lens as a ROS camera calibration.
pub fn lens_text(lens: &Lens) -> String {
    let ([fx, fy], [cx, cy], Size { width, height }) = (lens.focal_px, lens.centre_px, lens.size);
    let matrix = |name: &str, rows: usize, data: &[f64]| {
        format!("{name}:\n  rows: {rows}\n  cols: {}\n  data: {data:?}\n", data.len() / rows)
    };
    [
        format!("image_width: {width}\nimage_height: {height}\ncamera_name: camera\n"),
        matrix("camera_matrix", 3, &[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]),
        format!("distortion_model: {}\n", lens.model.name()),
        matrix("distortion_coefficients", 1, &lens.distortion[..lens.model.coefficients()]),
        matrix("rectification_matrix", 3, &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
        matrix("projection_matrix", 3, &[fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0]),
    ]
    .concat()
}

/// A mount as `mount.yaml`.
pub fn mount_text(mount: &Mount) -> String {
    let (xyz, rpy) = mount.xyz_rpy(hereabouts_core::PoseKind::Base);
    format!("# Metres and radians, as in a URDF joint.\nxyz: {xyz:.6?}\nrpy: {rpy:.6?}\n")
}
