//! Finds ways around obstacles.

use super::path::Path;
use crate::grid::CELL_M;
use crate::world::Floor;
use glam::Vec2;

/// Nearer to an obstacle than this, each step costs more.
const COMFORT_M: f32 = 0.6;
/// What a step costs in open floor, and how much more where it is to be shunned.
const STEP_COST: f32 = 100.0;
const SHUNNED_FACTOR: f32 = 4.0;

pub struct Planner<'a> {
    pub floor: &'a Floor,
    /// Cells to keep off where there is another way. May be empty.
    pub shunned: Vec<bool>,
}

impl Planner<'_> {
    /// The cheapest way to a cell that `is_goal` accepts, as cells. `toward` speeds the search if the goal is known.
    pub fn way(&self, from: Vec2, toward: Option<Vec2>, is_goal: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let (floor, grid) = (self.floor, &self.floor.grid);
        let steps = |&cell: &usize| {
            let open = grid.neighbours(cell).into_iter().filter(|&(next, _)| floor.drivable[next]);
            open.map(|(next, length)| (next, (length * self.cost(next)) as u32))
        };
        let least_left = |&cell: &usize| {
            toward.map_or(0, |goal| (0.99 * STEP_COST * grid.centre(cell).distance(goal) / CELL_M) as u32)
        };
        pathfinding::directed::astar::astar(&grid.cell_at(from), steps, least_left, |&cell| is_goal(cell))
            .map(|(cells, _)| cells)
    }

    fn cost(&self, cell: usize) -> f32 {
        let cramped = 1.0 + 12.0 * (COMFORT_M - self.floor.clearance_m[cell]).max(0.0);
        STEP_COST * cramped * if self.shunned.get(cell) == Some(&true) { SHUNNED_FACTOR } else { 1.0 }
    }

    /// Drives along cells in as few straight lines as cost hardly more than the cells themselves.
    pub fn follow(&self, path: &mut Path, mut cells: &[usize]) {
        let grid = &self.floor.grid;
        while cells.len() > 1 {
            let (from, mut cost) = (grid.centre(cells[0]), 0.0);
            let shortcuts = cells.windows(2).take_while(|pair| {
                let to = grid.centre(pair[1]);
                cost += self.cost(pair[1]) * to.distance(grid.centre(pair[0]));
                let count = (from.distance(to) / CELL_M).ceil();
                let along =
                    (1..=count as usize).map(|step| self.cost(grid.cell_at(from.lerp(to, step as f32 / count))));
                self.floor.clearance_along(from, to) > 0.0
                    && along.sum::<f32>() * from.distance(to) / count < 1.08 * cost
            });
            cells = &cells[shortcuts.count().max(1)..];
            path.drive_to(grid.centre(cells[0]));
        }
    }

    /// Drives to a drivable cell.
    pub fn go_to(&self, path: &mut Path, goal: usize) {
        let cells = self.way(path.now.position, Some(self.floor.grid.centre(goal)), |cell| cell == goal);
        self.follow(path, &cells.unwrap_or_default());
    }
}
