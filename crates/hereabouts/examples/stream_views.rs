//! Streams the 150,000 small training views of Shantia et al. from the simulator, with no disk, and times it.

use hereabouts::sim::{Drive, DriveOptions, Light, RobotCamera, Scene, World, simulate};
use hereabouts::{Channels, Image, Size};
use rayon::prelude::*;

const VIEWS: usize = 150_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let began = std::time::Instant::now();
    let camera = RobotCamera { size: Size { width: 112, height: 84 }, ..RobotCamera::default() }.camera()?;
    let options = DriveOptions { drive: Drive::Explore, frames: Some(VIEWS), ..DriveOptions::default() };
    let run = simulate(&Scene::new(World::kitchen(0), Light::Day), &camera, &options)?.run;
    (0..VIEWS)
        .into_par_iter()
        .try_for_each_init(Image::default, |image, frame| run.images.read(frame, Channels::Rgb, image))?;
    println!("{VIEWS} views of {} in {:.0} s", camera.lens.size, began.elapsed().as_secs_f64());
    Ok(())
}
