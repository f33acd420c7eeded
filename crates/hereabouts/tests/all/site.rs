//! The simulated kitchen that most tests share.

use hereabouts::sim::{Drive, DriveOptions, Light, PoseSource, RobotCamera, Scene, World, simulate};
use hereabouts::{
    Bound, Calibration, Camera, Channels, Error, Evaluation, Image, Map, Run, Silent, Size, TeachOptions,
};
use std::sync::{Arc, LazyLock};

pub const SIZE: Size = Size { width: 480, height: 360 };

pub static DAY: LazyLock<Arc<Scene>> = LazyLock::new(|| Scene::new(World::kitchen(1), Light::Day));
static TOUR: LazyLock<Vec<Image>> = LazyLock::new(|| images(&tour_with(&camera())));
pub static MAP: LazyLock<Map> = LazyLock::new(|| teach(tour()).unwrap());

pub fn camera() -> Camera {
    RobotCamera { size: SIZE, ..RobotCamera::default() }.camera().unwrap()
}

pub fn tour_with(camera: &Camera) -> Run {
    simulate(&DAY, camera, &DriveOptions { poses: PoseSource::Lidar, ..DriveOptions::default() }).unwrap().run
}

/// The drive that [`MAP`] is taught from. Its images are rendered only once.
pub fn tour() -> Run {
    Run { images: std::sync::Arc::new(TOUR.clone()), ..tour_with(&camera()) }
}

pub fn test_route() -> DriveOptions {
    DriveOptions { drive: Drive::Test, frames: Some(100), ..DriveOptions::default() }
}

pub fn query(scene: &Arc<Scene>, camera: &Camera) -> Run {
    simulate(scene, camera, &test_route()).unwrap().run
}

pub fn uncalibrated(run: Run) -> Run {
    Run { calibration: Calibration::default(), ..run }
}

pub fn images(run: &Run) -> Vec<Image> {
    let read = |frame| {
        let (mut colour, mut grey) = (Image::default(), Image::default());
        run.images.read(frame, Channels::Grey, &mut colour).unwrap();
        colour.with_channels(Channels::Grey, &mut grey).clone()
    };
    (0..run.frames.len()).map(read).collect()
}

pub fn teach(run: Run) -> Result<Map, Error> {
    Ok(hereabouts::teach(&[run], &TeachOptions::default(), &Silent)?.map)
}

pub fn score(map: &Map, run: &Run) -> Evaluation {
    hereabouts::evaluate(map, run, Bound::WRONG, &Silent).unwrap()
}

/// No wrong answer, this many per cent within 10 cm and 5 degrees, and a median error under this.
#[track_caller]
pub fn assert_locates(map: &Map, run: &Run, per_cent: usize, median_cm: f64) -> Evaluation {
    let score = score(map, run);
    let (near, median) = (100 * score.within[1].frames / score.frames, 100.0 * score.error_m.as_ref().unwrap().median);
    let figures = format!("{near}% near, median {median:.2} cm, {} wrong, {:?}", score.wrong, score.refusals);
    println!("{}: {figures}", std::panic::Location::caller());
    assert!(score.wrong == 0 && near >= per_cent && median < median_cm, "{figures}");
    score
}
