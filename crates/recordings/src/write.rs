//! Writes a run as a run folder.

use crate::options::{CAMERA, FLOOR_PLAN, MOUNT, ROOMS, TABLE};
use crate::{calibration, floor_plan, frames_table, outlines};
use hereabouts_core::{Channels, Frame, Image, PoseKind, Progress, Run};
use jpeg_encoder::{ColorType, Encoder};
use rayon::prelude::*;
use std::path::{Component, Path};
use std::{fs, io};

const JPEG_QUALITY: u8 = 88;

/// Writes a run of base poses into a new or empty folder, with each image as a JPEG under its frame's name.
///
/// `frames.csv` comes last, so a folder that was not finished is not taken for a run.
pub fn write_run(run: &Run, folder: &Path, progress: &dyn Progress) -> io::Result<()> {
    let inside = |frame: &Frame| Path::new(&frame.image).components().all(|part| matches!(part, Component::Normal(_)));
    if run.pose_kind != PoseKind::Base || !run.frames.iter().all(inside) {
        return Err(io::Error::other("a run folder holds a robot's poses, and images named by paths within it"));
    }
    fs::create_dir_all(folder)?;
    if folder.read_dir()?.next().is_some() {
        return Err(io::Error::new(io::ErrorKind::DirectoryNotEmpty, "the folder is not empty; choose a new one"));
    }
    progress.begin(&format!("Writing {}", folder.display()), run.frames.len());
    run.frames.par_iter().enumerate().with_max_len(16).try_for_each_init(Image::default, |image, (index, frame)| {
        run.images.read(index, Channels::Rgb, image).map_err(io::Error::other)?;
        let path = folder.join(&frame.image);
        fs::create_dir_all(path.with_file_name(""))?;
        progress.step();
        fs::write(path, encode_jpeg(image)?)
    })?;
    if let Some(lens) = &run.calibration.lens {
        fs::write(folder.join(CAMERA), calibration::lens_text(lens))?;
    }
    if let Some(mount) = &run.calibration.mount {
        fs::write(folder.join(MOUNT), calibration::mount_text(mount))?;
    }
    if let Some(plan) = &run.floor_plan {
        floor_plan::write(plan, &folder.join(FLOOR_PLAN))?;
    }
    if !run.outlines.is_empty() {
        fs::write(folder.join(ROOMS), outlines::text(&run.outlines))?;
    }
    write_frames(&run.frames, &folder.join(TABLE))
}

/// Writes frames as a table in the form of `frames.csv`.
pub fn write_frames(frames: &[Frame], path: &Path) -> io::Result<()> {
    fs::write(path, frames_table::text(frames)?)
}

/// An image as the bytes of a JPEG file.
pub fn encode_jpeg(image: &Image) -> io::Result<Vec<u8>> {
    let colours = if image.channels() == Channels::Grey { ColorType::Luma } else { ColorType::Rgb };
    let [width, height] =
        [image.size().width, image.size().height].map(|side| u16::try_from(side).map_err(io::Error::other));
    let mut bytes = Vec::new();
    Encoder::new(&mut bytes, JPEG_QUALITY)
        .encode(image.pixels(), width?, height?, colours)
        .map_err(io::Error::other)?;
    Ok(bytes)
}
