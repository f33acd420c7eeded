//! Square cells on the floor, and which of them a set of triangles covers.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use std::ops::Range;

pub const CELL_M: f32 = 0.05;

/// Cells are numbered row by row from the least y. The outermost ones lie clear of the world.
#[derive(Clone, Copy)]
pub struct Grid {
    pub origin: Vec2,
    pub width: usize,
    pub height: usize,
}

impl Grid {
    pub fn around(least: Vec2, most: Vec2) -> Self {
        let origin = ((least / CELL_M).floor() - 4.0) * CELL_M;
        let cells = ((most - origin) / CELL_M).ceil() + 4.0;
        Self { origin, width: cells.x as usize, height: cells.y as usize }
    }

    pub fn len(&self) -> usize {
        self.width * self.height
    }

    /// The cell that holds a position, or the nearest one.
    pub fn cell_at(&self, position: Vec2) -> usize {
        let steps = (position - self.origin) / CELL_M;
        (steps.y as usize).min(self.height - 1) * self.width + (steps.x as usize).min(self.width - 1)
    }

    pub fn centre(&self, cell: usize) -> Vec2 {
        self.origin + (Vec2::new((cell % self.width) as f32, (cell / self.width) as f32) + 0.5) * CELL_M
    }

    /// The eight cells around one that is not on the border, each with its distance in cells.
    pub fn neighbours(&self, cell: usize) -> [(usize, f32); 8] {
        let (below, above, diagonal) = (cell - self.width, cell + self.width, std::f32::consts::SQRT_2);
        [
            (cell - 1, 1.0),
            (below - 1, diagonal),
            (below, 1.0),
            (below + 1, diagonal),
            (cell + 1, 1.0),
            (above - 1, diagonal),
            (above, 1.0),
            (above + 1, diagonal),
        ]
    }

    /// Calls `mark` with each cell under the part of a triangle that lies between two heights.
    pub fn cover(&self, corners: &[Vec3A; 3], heights: &Range<f32>, mut mark: impl FnMut(usize)) {
        if corners.iter().all(|corner| corner.z < heights.start) || corners.iter().all(|corner| corner.z > heights.end)
        {
            return;
        }
        let polygon = between(corners, 2, heights);
        let Some([first, last]) = self.span(&polygon).map(|cells| cells.map(|cell| cell / self.width)) else { return };
        for row in first..=last {
            let bottom = self.origin.y + row as f32 * CELL_M;
            if let Some([left, right]) = self.span(&between(&polygon, 1, &(bottom..bottom + CELL_M))) {
                (left % self.width..=right % self.width).for_each(|column| mark(row * self.width + column));
            }
        }
    }

    /// The cells at the least and the greatest corner of a polygon's bounds.
    fn span(&self, polygon: &[Vec3A]) -> Option<[usize; 2]> {
        let corners = polygon.iter().copied();
        Some([corners.clone().reduce(Vec3A::min)?, corners.reduce(Vec3A::max)?].map(|corner| self.cell_at(corner.xy())))
    }
}

fn between(polygon: &[Vec3A], axis: usize, range: &Range<f32>) -> Vec<Vec3A> {
    clip(&clip(polygon, |corner| corner[axis] - range.start), |corner| range.end - corner[axis])
}

/// The part of a convex polygon where `inside` is not negative.
pub fn clip(polygon: &[Vec3A], inside: impl Fn(Vec3A) -> f32) -> Vec<Vec3A> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (inside(from), inside(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}
