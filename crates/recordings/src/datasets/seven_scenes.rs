//! The 7-Scenes layout: `frame-000000.color.png` beside `frame-000000.pose.txt`, a 4x4 camera-to-world matrix.

use crate::error::reading;
use crate::listing::{images_in, name_of};
use crate::{ImageFiles, Problem, ReadError};
use hereabouts_core::{Frame, Pose, PoseKind, Run};
use nalgebra::{Matrix3, Matrix4, RowVector4, UnitQuaternion};
use std::path::{Path, PathBuf};

/// Where a colour frame's pose would be. `None` for other files, such as the depth frames.
fn pose_path(image: &Path) -> Option<PathBuf> {
    let frame = image.file_stem()?.to_str()?.strip_suffix(".color")?;
    Some(image.with_file_name(format!("{frame}.pose.txt")))
}

/// The optical frame's pose in the world.
fn read_pose(path: &Path) -> Result<Pose, ReadError> {
    reading(path, || {
        let text = std::fs::read_to_string(path)?;
        let numbers = text.split_whitespace().map(|word| {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| Problem::Syntax(format!("the pose holds {word:?}, which is not a finite number")))
        });
        let numbers: Vec<f64> = numbers.collect::<Result<_, _>>()?;
        if numbers.len() != 16 {
            return Err(Problem::Syntax(format!("the pose has {} numbers, but a 4x4 matrix has 16", numbers.len())));
        }
        let matrix = Matrix4::from_row_slice(&numbers);
        let rotation: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
        let rigid = rotation.is_orthogonal(0.01) && rotation.determinant() > 0.0;
        if !rigid || (matrix.row(3) - RowVector4::new(0.0, 0.0, 0.0, 1.0)).norm() > 1e-6 {
            return Err(Problem::Syntax("the pose is not a rotation and a translation, written row by row".into()));
        }
        let rotation = UnitQuaternion::from_rotation_matrix(&nalgebra::Rotation3::from_matrix_unchecked(rotation));
        Ok(Pose::from_parts(matrix.column(3).xyz().into(), UnitQuaternion::new_normalize(*rotation)))
    })
}

/// A folder with such frames. Those without a pose file get no pose.
pub fn open(folder: &Path) -> Result<Option<Run>, ReadError> {
    let paths = Vec::from_iter(images_in(folder)?.into_iter().filter(|path| pose_path(path).is_some()));
    let frames = paths.iter().map(|path| {
        let map_from_base = pose_path(path).filter(|path| path.exists()).map(|path| read_pose(&path)).transpose()?;
        Ok(Frame { image: name_of(path), map_from_base, ..Frame::default() })
    });
    let frames: Vec<Frame> = frames.collect::<Result<_, _>>()?;
    Ok((!frames.is_empty()).then(|| Run {
        pose_kind: PoseKind::Camera,
        ..Run::new(folder.display().to_string(), frames, ImageFiles(paths))
    }))
}
