//! The ways in which the robot covers a world.

use super::path::{Path, Stop};
use super::planner::Planner;
use crate::grid::CELL_M;
use crate::world::Floor;
use glam::Vec2;
use hereabouts_core::{Random, seeded};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::f32::consts::TAU;

/// The frames of a drive that has no natural end.
const USUAL_FRAMES: usize = 300;
/// A tour turns at spots this far apart.
const TOUR_SPACING_M: f32 = 1.25;
/// A survey goes on until it has turned within this of every place.
const SURVEY_REACH_M: f32 = 0.8;
const SURVEY_STEP_M: std::ops::Range<f32> = 0.5..1.5;
/// A test route keeps this far from the survey's where it can.
const TEST_BERTH_M: f32 = 0.2;
/// Goals have at least this much room, where the world has any such place.
const ROOMY_M: f32 = 0.55;
const SWEEP: f32 = 5.0 * TAU / 360.0;

hereabouts_core::choices! {
    /// How the robot moves through the world.
    Drive {
        /// Through every room, with a full turn every metre or two. A good drive to teach from.
        #[default]
        Tour = "tour",
        /// Steps of 0.5 to 1.5 m with a full turn after each, until the floor is covered (Shantia et al.).
        Survey = "survey",
        /// Random steps and turns, with a sweep from -5 to +5 degrees before each (Shantia et al.).
        Explore = "explore",
        /// From one random place to another, keeping off the same seed's survey where it can.
        Test = "test",
    }
}

/// With `frames`, a tour or a survey is cut short, or made again through other spots, to give that many.
pub fn plan(floor: &Floor, drive: Drive, frames: Option<usize>, seed: u64) -> Vec<Stop> {
    let random = &mut seeded(seed.wrapping_mul(4).wrapping_add(drive as u64));
    let mut planner = Planner { floor, shunned: Vec::new() };
    let roomiest = floor.drivable_cells().map(|cell| floor.clearance_m[cell]).fold(0.0, f32::max);
    let mut goals: Vec<usize> =
        floor.drivable_cells().filter(|&cell| floor.clearance_m[cell] >= ROOMY_M.min(0.7 * roomiest)).collect();
    if drive == Drive::Test {
        planner.shunned = vec![false; floor.grid.len()];
        for stop in plan(floor, Drive::Survey, None, seed) {
            around(floor, stop.position, TEST_BERTH_M).for_each(|cell| planner.shunned[cell] = true);
        }
    }
    let Some(&start) = goals.choose(random) else { return Vec::new() };
    let mut path = Path::starting(floor.grid.centre(start), random.random_range(0.0..TAU));
    let frames = frames.or(matches!(drive, Drive::Explore | Drive::Test).then_some(USUAL_FRAMES));
    loop {
        match drive {
            Drive::Tour => tour(&planner, &mut path, &mut goals, random),
            Drive::Survey => survey(&planner, &mut path, &goals, random),
            Drive::Explore => explore(floor, &mut path, random),
            Drive::Test => wander(&planner, &mut path, &goals, random),
        }
        if path.stops.len() >= frames.unwrap_or(0) {
            path.stops.truncate(frames.unwrap_or(usize::MAX));
            return path.stops;
        }
    }
}

fn tour(planner: &Planner, path: &mut Path, goals: &mut [usize], random: &mut Random) {
    let floor = planner.floor;
    // Roomy spots first, since they show the most; chance decides among those that are about as roomy.
    goals.shuffle(random);
    goals.sort_by_key(|&cell| std::cmp::Reverse((floor.clearance_m[cell].min(0.8) * 10.0) as u8));
    let (mut waiting, mut served) = (vec![false; floor.grid.len()], vec![false; floor.grid.len()]);
    for &cell in goals.iter() {
        if !served[cell] {
            waiting[cell] = true;
            in_sight(floor, floor.grid.centre(cell), TOUR_SPACING_M).for_each(|near| served[near] = true);
        }
    }
    while let Some(cells) = planner.way(path.now.position, None, |cell| waiting[cell]) {
        planner.follow(path, &cells);
        path.turn(TAU);
        waiting[floor.grid.cell_at(path.now.position)] = false;
    }
}

fn survey(planner: &Planner, path: &mut Path, goals: &[usize], random: &mut Random) {
    let floor = planner.floor;
    let mut waiting = vec![false; floor.grid.len()];
    goals.iter().for_each(|&cell| waiting[cell] = true);
    loop {
        path.turn(TAU);
        let (from, step_m) =
            (path.now.position, random.random_range(SURVEY_STEP_M.start..SURVEY_STEP_M.end - 2.0 * CELL_M));
        around(floor, from, SURVEY_REACH_M).for_each(|cell| waiting[cell] = false);
        let Some(cells) = planner.way(from, None, |cell| waiting[cell]) else { return };
        let reached = cells.iter().position(|&cell| floor.grid.centre(cell).distance(from) >= step_m);
        planner.follow(path, &cells[..reached.map_or(cells.len(), |last| last + 1)]);
    }
}

/// Drives to the best of a few random goals: roomy, off the survey, and far from where it has lately been.
fn wander(planner: &Planner, path: &mut Path, goals: &[usize], random: &mut Random) {
    let floor = planner.floor;
    let worth = |cell: usize| {
        let lately =
            path.stops.iter().rev().take(USUAL_FRAMES).map(|stop| stop.position.distance(floor.grid.centre(cell)));
        lately.fold(3.0, f32::min) + 4.0 * floor.clearance_m[cell].min(1.0) - f32::from(planner.shunned[cell])
    };
    let goal = goals.sample(random, 20).map(|&cell| (cell, worth(cell))).max_by(|a, b| a.1.total_cmp(&b.1));
    goal.into_iter().for_each(|(cell, _)| planner.go_to(path, cell));
    path.glide(path.now, 1.0);
}

fn explore(floor: &Floor, path: &mut Path, random: &mut Random) {
    let here = path.now;
    path.glide(Stop { yaw: here.yaw - SWEEP, ..here }, 1.0);
    path.glide(Stop { yaw: path.now.yaw + 2.0 * SWEEP, ..here }, 4.0);
    let ahead = here.position + Vec2::from_angle(here.yaw) * random.random_range(0.2..0.5);
    let blocked = floor.clearance_along(here.position, ahead) == 0.0;
    path.now = match blocked || random.random_bool(0.3) {
        true => {
            Stop { yaw: here.yaw + random.random_range(0.3..1.5) * if random.random() { 1.0 } else { -1.0 }, ..here }
        }
        false => Stop { position: ahead, ..here },
    };
}

fn around(floor: &Floor, centre: Vec2, radius_m: f32) -> impl Iterator<Item = usize> {
    let grid = floor.grid;
    let [first, last] = [centre - radius_m, centre + radius_m].map(|corner| grid.cell_at(corner));
    let square = (first / grid.width..=last / grid.width)
        .flat_map(move |row| (first % grid.width..=last % grid.width).map(move |column| row * grid.width + column));
    square.filter(move |&cell| grid.centre(cell).distance(centre) <= radius_m)
}

/// A spot does not serve the next room through the wall.
fn in_sight(floor: &Floor, centre: Vec2, radius_m: f32) -> impl Iterator<Item = usize> {
    around(floor, centre, radius_m)
        .filter(move |&cell| floor.drivable[cell] && floor.clearance_along(centre, floor.grid.centre(cell)) > 0.0)
}
