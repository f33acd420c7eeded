//! COLMAP's text models: `cameras.txt` and `images.txt`, in the folder or under `sparse`.

use super::{data_lines, number};
use crate::error::reading;
use crate::listing::numbered;
use crate::ros::messages;
use crate::{ImageFiles, Problem, ReadError};
use hereabouts_core::{Frame, Lens, LensModel, PoseKind, Run, Size};
use std::collections::BTreeMap;
use std::path::Path;

pub fn open(folder: &Path) -> Result<Option<Run>, ReadError> {
    let places = ["", "sparse", "sparse/0"].map(|place| folder.join(place));
    let Some(model) =
        places.iter().find(|place| place.join("cameras.txt").exists() && place.join("images.txt").exists())
    else {
        let binary = places.iter().any(|place| place.join("images.bin").exists());
        return reading(folder, || match binary {
            true => Err(Problem::Syntax(
                "this COLMAP model is binary; convert it with `colmap model_converter --output_type TXT`".into(),
            )),
            false => Ok(None),
        });
    };
    let [cameras_path, images_path] = ["cameras.txt", "images.txt"].map(|name| model.join(name));
    let lenses = reading(&cameras_path, || parse_cameras(&std::fs::read_to_string(&cameras_path)?))?;
    let mut posed = reading(&images_path, || parse_images(&std::fs::read_to_string(&images_path)?))?;
    posed.sort_by_cached_key(|(_, frame)| numbered(&frame.image));
    let (first, name) =
        reading(&images_path, || posed.first().map(|(camera, frame)| (camera, &frame.image)).ok_or(Problem::NoFrames))?;
    let lens = lenses.get(first).copied().flatten();
    let one_lens = posed.iter().all(|(camera, _)| lenses.get(camera) == lenses.get(first));
    let homes = ["images", "", "..", "../images", "../../images"].map(|place| folder.join(place));
    let home = homes.iter().find(|home| home.join(name).exists()).unwrap_or(&homes[0]);

    let frames = Vec::from_iter(posed.iter().map(|(_, frame)| frame.clone()));
    let images = ImageFiles(frames.iter().map(|frame| home.join(&frame.image)).collect());
    let mut run = Run {
        pose_kind: PoseKind::Camera,
        lens_source: cameras_path.display().to_string(),
        ..Run::new(folder.display().to_string(), frames, images)
    };
    run.calibration.lens = lens.filter(|_| one_lens);
    run.warnings.push("a COLMAP model has no scale of its own; its units are taken for metres".into());
    if run.calibration.lens.is_none() {
        run.warnings.push(
            "its images have no one lens of a known model; they are taken for one camera, which teach calibrates"
                .into(),
        );
    }
    Ok(Some(run))
}

/// `ID MODEL WIDTH HEIGHT PARAMETERS...`. A model that ROS has no match for gives `None`.
pub fn parse_cameras(text: &str) -> Result<BTreeMap<String, Option<Lens>>, Problem> {
    let camera = |(line, text): (u64, &str)| {
        let [id, model, ref words @ ..] =
            Vec::from_iter(text.split_whitespace().map(|word| word.trim_end_matches(',')))[..]
        else {
            return Err(Problem::Syntax(format!("line {line} is not a camera")));
        };
        let numbers: Vec<f64> =
            words.iter().map(|word| number(line, "a camera's parameter", word)).collect::<Result<_, _>>()?;
        let (focals, model) = match model {
            "SIMPLE_PINHOLE" | "SIMPLE_RADIAL" | "RADIAL" => (1, LensModel::PlumbBob),
            "PINHOLE" | "OPENCV" => (2, LensModel::PlumbBob),
            "FULL_OPENCV" => (2, LensModel::RationalPolynomial),
            "SIMPLE_RADIAL_FISHEYE" | "RADIAL_FISHEYE" => (1, LensModel::Equidistant),
            "OPENCV_FISHEYE" => (2, LensModel::Equidistant),
            _ => return Ok((id.into(), None)),
        };
        let Some((&[width, height, fx, .., cx, cy], distortion)) = numbers.split_at_checked(4 + focals) else {
            return Err(Problem::Syntax(format!("line {line} has too few numbers for its model")));
        };
        // COLMAP puts the first pixel's centre at 0.5, and ROS at 0.
        let size = Size { width: width as usize, height: height as usize };
        Ok((id.into(), Some(Lens::new(size, [fx, numbers[1 + focals]], [cx - 0.5, cy - 0.5], model, distortion)?)))
    };
    data_lines(text).map(camera).collect()
}

/// `ID QW QX QY QZ X Y Z CAMERA NAME`, world to camera, each followed by a line of points that may be empty.
pub fn parse_images(text: &str) -> Result<Vec<(String, Frame)>, Problem> {
    let (mut frames, mut points_line) = (Vec::new(), 0);
    for (line, text) in data_lines(text) {
        let words = Vec::from_iter(text.splitn(10, ' ').map(|word| word.trim_end_matches(',')));
        // Some tools leave out the empty line. Points are all numbers, and a name is not.
        if line == points_line
            && words.last().is_some_and(|last| last.split(' ').all(|word| word.parse::<f64>().is_ok()))
        {
            continue;
        }
        let [_, qw, qx, qy, qz, x, y, z, camera, name] = words[..] else {
            return Err(Problem::Syntax(format!("line {line} has {} cells, but an image has 10", words.len())));
        };
        let value = |word| number(line, "a pose", word);
        let pose = messages::Pose {
            position: [value(x)?, value(y)?, value(z)?],
            orientation: [value(qx)?, value(qy)?, value(qz)?, value(qw)?],
        };
        let optical_from_world =
            pose.checked().ok_or_else(|| Problem::Syntax(format!("line {line} holds no unit quaternion")))?;
        frames.push((
            camera.into(),
            Frame { image: name.into(), map_from_base: Some(optical_from_world.inverse()), ..Frame::default() },
        ));
        points_line = line + 1;
    }
    Ok(frames)
}
