//! The simulator, through its public interface.

mod driving;
mod gltf_files;
mod rendering;

use hereabouts_core::{Camera, Channels, Image, Run, Size};
use hereabouts_sim::{Drive, DriveOptions, RobotCamera};

fn small_camera() -> Camera {
    RobotCamera { size: Size { width: 96, height: 72 }, ..RobotCamera::default() }.camera().unwrap()
}

fn noiseless(drive: Drive, frames: Option<usize>) -> DriveOptions {
    DriveOptions { drive, frames, noise: 0.0, ..DriveOptions::default() }
}

fn image(run: &Run, frame: usize) -> Image {
    let mut image = Image::default();
    run.images.read(frame, Channels::Rgb, &mut image).unwrap();
    image
}
