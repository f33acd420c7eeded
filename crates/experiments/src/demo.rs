//! The whole product on a simulated flat: drive, teach, then locate another drive by day and by night.

use crate::ExperimentError;
use crate::folder::Folder;
use hereabouts::sim::{Drive, DriveOptions, Light, PoseSource, RobotCamera, Scene, World, simulate, write_drive};
use hereabouts::{Bound, Error, Evaluation, Progress, RunOptions, TeachOptions, evaluate, open_run, teach};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const QUERY_FRAMES: usize = 300;
const RUNS: [&str; 3] = ["teach", "day", "night"];

/// What the demo made and measured.
pub struct Demo {
    /// The seed that it ran with.
    pub seed: u64,
    /// The map file.
    pub map: PathBuf,
    /// The evaluation's page.
    pub report: PathBuf,
    /// The map's page.
    pub map_report: PathBuf,
    /// The frames taught from.
    pub taught_frames: usize,
    /// How long teaching took.
    pub teaching: Duration,
    /// Each query run's folder and score, and how long all its frames took.
    pub queries: Vec<(PathBuf, Evaluation, Duration)>,
}

/// Leaves three runs, a map and two reports in `folder`. The seed sets the flat, the routes and the noise.
pub fn demo(folder: &Path, seed: u64, progress: &dyn Progress) -> Result<Demo, ExperimentError> {
    let claimed = Folder::claim(folder, "demo")?;
    RUNS.iter().try_for_each(|name| claimed.remove(name))?;
    Ok(run(folder, seed, progress)?)
}

fn run(folder: &Path, seed: u64, progress: &dyn Progress) -> Result<Demo, Error> {
    let (world, camera) = (World::flat(seed), RobotCamera::default().camera()?);
    let record = |scene: &Arc<Scene>, options: &DriveOptions, path: &Path| {
        write_drive(&simulate(scene, &camera, options)?, path, progress)?;
        Ok::<_, Error>(open_run(path, &RunOptions::default())?)
    };
    let [teach_path, day_path, night_path] = RUNS.map(|name| folder.join(name));
    let (day, night) = (Scene::new(world.clone(), Light::Day), Scene::new(world, Light::Night));
    let tour =
        [record(&day, &DriveOptions { poses: PoseSource::Lidar, seed, ..DriveOptions::default() }, &teach_path)?];
    let route = DriveOptions { drive: Drive::Test, frames: Some(QUERY_FRAMES), seed, ..DriveOptions::default() };
    let runs = [record(&day, &route, &day_path)?, record(&night, &route, &night_path)?];

    let [map, report, map_report] = ["flat.map", "report.html", "map.html"].map(|name| folder.join(name));
    let began = Instant::now();
    let taught = teach(&tour, &TeachOptions::default(), progress)?;
    let teaching = began.elapsed();
    taught.map.save(&map)?;
    hereabouts::write_teaching_report(&map_report, &tour, &taught)?;

    let mut queries = Vec::new();
    for (run, path) in runs.iter().zip([day_path, night_path]) {
        let began = Instant::now();
        queries.push((path, evaluate(&taught.map, run, Bound::WRONG, progress)?, began.elapsed()));
    }
    hereabouts::write_evaluation_report(&report, &taught.map, runs.iter().zip(queries.iter().map(|query| &query.1)))?;
    Ok(Demo { seed, map, report, map_report, taught_frames: tour[0].frames.len(), teaching, queries })
}
