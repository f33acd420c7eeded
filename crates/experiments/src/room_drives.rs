//! The two data sets of Wozniak et al.: a user's own copies, or simulated ones of the same design.

use crate::folder::Folder;
use crate::{ExperimentError, Protocol, Scale};
use hereabouts::sim::{DriveOptions, Gait, Light, RobotCamera, Scene, Simulated, World, simulate};
use hereabouts::{Error, Progress, Run, RunOptions, Size, open_run};
use std::path::Path;
use std::sync::Arc;

pub const HEIGHTS_CM: [u8; 2] = [88, 117];
const ROBOTS: [&str; 2] = ["pioneer", "virtual-me"];
const LIGHTS: [(&str, Light); 2] = [("day", Light::Day), ("night", Light::Night)];
/// A Nao's upper camera.
const WALKER: (f64, f64) = (0.52, 61.0);

pub struct York {
    /// For each robot and light, a drive to teach from and another to test.
    pub runs: Vec<[Run; 2]>,
    pub note: String,
}

pub struct Nao {
    pub walk: Run,
    /// Another walk, and another robot's drive at night. Real data has neither.
    pub others: Vec<Run>,
    pub note: String,
}

/// The frames to teach Table 1 from, those of a test drive, those of Table 2, and the images' size.
fn amounts(scale: Scale) -> (usize, usize, usize, Size) {
    let (full, half) = (RobotCamera::default().size, Size { width: 320, height: 240 });
    match scale {
        Scale::Smoke => (80, 20, 100, half),
        Scale::Quick => (600, 150, 1200, half),
        Scale::Standard => (1500, 500, 8000, full),
        Scale::Full => (3700, 3700, 8000, full),
    }
}

/// A building whose corridors count as one of its rooms. A smoke test has a small one.
fn building(rooms: usize, protocol: &Protocol, light: Light) -> Result<Arc<Scene>, Error> {
    Ok(Scene::new(World::building(if protocol.scale == Scale::Smoke { 1 } else { rooms - 1 }, protocol.seed)?, light))
}

/// One tour of every room, at the frame rate that gives about so many frames.
fn tour(scene: &Arc<Scene>, camera: RobotCamera, gait: Gait, frames: usize, route: u64) -> Result<Simulated, Error> {
    let (camera, whole) = (camera.camera()?, DriveOptions { gait, seed: route, ..DriveOptions::default() });
    let rate_hz = whole.rate_hz * frames as f64 / simulate(scene, &camera, &whole)?.truth.len() as f64;
    Ok(simulate(scene, &camera, &DriveOptions { rate_hz, ..whole })?)
}

pub fn york(
    protocol: &Protocol,
    real: Option<&Path>,
    folder: &Folder,
    progress: &dyn Progress,
) -> Result<York, ExperimentError> {
    let ((taught, tested, _, size), mut runs) = (amounts(protocol.scale), Vec::new());
    let scenes = [building(11, protocol, Light::Day)?, building(11, protocol, Light::Night)?];
    for (robot, light) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let drive = |part: usize, frames: usize| {
            let name = format!("{}-{}-{}", ROBOTS[robot], LIGHTS[light].0, part + 1);
            let camera = RobotCamera { size, height_m: f64::from(HEIGHTS_CM[robot]) / 100.0, ..RobotCamera::default() };
            let route = protocol.seed.wrapping_add((4 * robot + 2 * light + part) as u64);
            match real {
                Some(real) => Ok(open_run(real.join(name), &RunOptions::default())?),
                None => folder.run(
                    &format!("{name}-{}-{frames}", protocol.seed),
                    || tour(&scenes[light], camera, Gait::Rolling, frames, route),
                    progress,
                ),
            }
        };
        runs.push([drive(0, taught)?, drive(1, tested)?]);
    }
    let simulated = format!(
        "The data is not the paper's: a simulated building of ten rooms and a corridor, two of the rooms twins of \
         others, at {size}. Each robot tours it by its own route in each light: about {taught} frames to teach from, \
         and {tested} from another tour to test (the York drives have about 3,700; `--full` gives that)."
    );
    let note = real.map_or(simulated, |real| format!("The data is from {}.", real.display()));
    Ok(York { runs, note: note + " Each figure is the mean of teaching by day and teaching at night." })
}

pub fn nao(
    protocol: &Protocol,
    real: Option<&Path>,
    folder: &Folder,
    progress: &dyn Progress,
) -> Result<Nao, ExperimentError> {
    if let Some(real) = real {
        let note = format!("The data is from {}.", real.display());
        return Ok(Nao { walk: open_run(real, &RunOptions::default())?, others: Vec::new(), note });
    }
    let (_, tested, frames, size) = amounts(protocol.scale);
    let walker = RobotCamera { size, height_m: WALKER.0, fov_degrees: WALKER.1, ..RobotCamera::default() };
    let roller = RobotCamera { size, height_m: f64::from(HEIGHTS_CM[0]) / 100.0, ..RobotCamera::default() };
    let (day, night) = (building(16, protocol, Light::Day)?, building(16, protocol, Light::Night)?);
    let drives = [
        (&day, walker, Gait::Walking, frames),
        (&day, walker, Gait::Walking, 2 * tested),
        (&night, roller, Gait::Rolling, 2 * tested),
    ];
    let runs = drives.into_iter().zip(0..).map(|((scene, camera, gait, frames), route)| {
        folder.run(
            &format!("nao-{route}-{}-{frames}", protocol.seed),
            || tour(scene, camera, gait, frames, protocol.seed.wrapping_add(route)),
            progress,
        )
    });
    let mut others = runs.collect::<Result<Vec<_>, _>>()?;
    let walk = others.remove(0);
    let note = format!(
        "The data is not the paper's: {} frames at {size} from a walking robot's tour of a simulated building of fifteen \
         rooms and a corridor, three of the rooms twins of others.",
        walk.frames.len()
    );
    Ok(Nao { walk, others, note })
}
