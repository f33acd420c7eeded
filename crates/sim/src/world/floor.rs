//! Where a robot can drive.

use super::{World, bounds};
use crate::grid::{CELL_M, Grid};
use glam::{Vec2, Vec3Swizzles};
use hereabouts_core::{FloorPlan, Occupancy, Size};
use std::ops::Range;

/// A robot rolls over anything lower than this, and surfaces this near the level are floor.
const STEP_M: f32 = 0.04;
/// A robot's centre keeps this far from obstacles and edges.
pub const CLEARANCE_M: f32 = 0.28;
/// If this much of the floor is under a roof, the rest is taken for the outdoors.
const INDOORS_M2: f32 = 10.0;

pub struct Floor {
    pub grid: Grid,
    /// Each cell's distance from the nearest that is not open floor.
    pub clearance_m: Vec<f32>,
    /// The largest connected set of cells with enough clearance.
    pub drivable: Vec<bool>,
    obstacles: Vec<bool>,
}

impl Floor {
    /// The least area worth driving on.
    pub const LEAST_M2: f32 = 2.0;

    /// The floor at height `level`, for a robot of this height.
    pub fn new(world: &World, level: f32, robot_height_m: f32) -> Self {
        let [least, most] = bounds(&world.triangles);
        let grid = Grid::around(least.xy(), most.xy());
        let covered = |heights: Range<f32>| {
            let (mut cells, heights) = (vec![false; grid.len()], level + heights.start..level + heights.end);
            world
                .triangles
                .iter()
                .for_each(|triangle| grid.cover(&triangle.corners, &heights, |cell| cells[cell] = true));
            cells
        };
        let (ground, obstacles, roof) =
            (covered(-STEP_M..STEP_M), covered(STEP_M..robot_height_m), covered(robot_height_m..f32::MAX));
        let with = |roofed: bool| {
            let clearance_m = distances(&grid, |cell| ground[cell] && !obstacles[cell] && (roof[cell] || !roofed));
            let drivable = largest_part(&grid, |cell| clearance_m[cell] >= CLEARANCE_M);
            Self { grid, clearance_m, drivable, obstacles: obstacles.clone() }
        };
        Some(with(true)).filter(|indoors| indoors.area_m2() >= INDOORS_M2).unwrap_or_else(|| with(false))
    }

    /// Of the places that the robot's centre can reach.
    pub fn area_m2(&self) -> f32 {
        self.drivable_cells().count() as f32 * CELL_M * CELL_M
    }

    pub fn drivable_cells(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.grid.len()).filter(|&cell| self.drivable[cell])
    }

    /// The least clearance along a straight line, or zero if it leaves the drivable floor.
    pub fn clearance_along(&self, from: Vec2, to: Vec2) -> f32 {
        let steps = (2.0 * from.distance(to) / CELL_M).ceil().max(1.0);
        let cells = (0..=steps as usize).map(|step| self.grid.cell_at(from.lerp(to, step as f32 / steps)));
        cells.map(|cell| if self.drivable[cell] { self.clearance_m[cell] } else { 0.0 }).fold(f32::MAX, f32::min)
    }

    /// As a lidar would map it: what it cannot reach stays unknown.
    pub fn plan(&self) -> FloorPlan {
        let Grid { origin, width, height } = self.grid;
        let start = self.drivable_cells().next();
        let seen = flood(&self.grid, start, |cell| self.clearance_m[cell] > 0.0, &mut vec![false; self.grid.len()]);
        let mut cells: Vec<_> = self
            .obstacles
            .iter()
            .map(|&blocked| if blocked { Occupancy::Occupied } else { Occupancy::Unknown })
            .collect();
        seen.into_iter().for_each(|cell| cells[cell] = Occupancy::Free);
        let in_millimetres = |metres: f32| (f64::from(metres) * 1000.0).round() / 1000.0;
        FloorPlan {
            size: Size { width, height },
            resolution_m: in_millimetres(CELL_M),
            origin: [origin.x, origin.y, 0.0].map(in_millimetres),
            cells: cells.rchunks(width).flatten().copied().collect(),
        }
    }
}

/// Chamfer distances, in two sweeps. The border counts as closed.
fn distances(grid: &Grid, open: impl Fn(usize) -> bool) -> Vec<f32> {
    let mut metres = vec![0.0; grid.len()];
    let inner = (1..grid.height - 1).flat_map(|row| (1..grid.width - 1).map(move |column| row * grid.width + column));
    let cells: Vec<usize> = inner.filter(|&cell| open(cell)).collect();
    cells.iter().for_each(|&cell| metres[cell] = f32::MAX);
    for &cell in cells.iter().chain(cells.iter().rev()) {
        metres[cell] = grid
            .neighbours(cell)
            .iter()
            .fold(metres[cell], |least, &(other, steps)| least.min(metres[other] + steps * CELL_M));
    }
    metres
}

fn largest_part(grid: &Grid, open: impl Fn(usize) -> bool + Copy) -> Vec<bool> {
    let mut visited = vec![false; grid.len()];
    let largest = (0..grid.len()).map(|cell| flood(grid, Some(cell), open, &mut visited)).max_by_key(Vec::len);
    let mut members = vec![false; grid.len()];
    largest.into_iter().flatten().for_each(|cell| members[cell] = true);
    members
}

/// The open cells that are joined to `start` side by side, and not yet visited.
fn flood(grid: &Grid, start: Option<usize>, open: impl Fn(usize) -> bool, visited: &mut [bool]) -> Vec<usize> {
    let mut enter = |&cell: &usize| open(cell) && !std::mem::replace(&mut visited[cell], true);
    let (mut found, mut next) = (Vec::from_iter(start.filter(&mut enter)), 0);
    while let Some(&cell) = found.get(next) {
        found.extend([cell - 1, cell + 1, cell - grid.width, cell + grid.width].into_iter().filter(&mut enter));
        next += 1;
    }
    found
}
