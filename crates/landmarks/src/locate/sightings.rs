//! A query's keypoints as the map sees them: free of the lens, with the site's codes, and sorted into a grid.

use crate::lists::Lists;
use crate::model::LandmarkMap;
use hereabouts_core::Lens;
use hereabouts_vision::{CODE_WIDTH, Code, Features, code_of, working_size};
use nalgebra::Vector2;

/// The grid's cells across and down.
pub const GRID: [usize; 2] = [40, 30];

#[derive(Clone, Copy)]
pub struct Sighting {
    /// x/z and y/z in optical axes.
    pub point: [f32; 2],
    /// Turns a distance between points into pixels at the scale of this keypoint's error.
    pub px_per_unit: f32,
}

#[derive(Default)]
pub struct Sightings {
    pub all: Vec<Sighting>,
    /// By the same index.
    pub codes: Vec<Code>,
    /// The sightings in each cell, row by row.
    cells: Lists<u16>,
    /// The least point, and cells to a unit.
    corner: [f32; 2],
    density: [f32; 2],
    /// The least `px_per_unit`.
    coarsest: f32,
    directions: Vec<[f32; CODE_WIDTH]>,
}

impl Sightings {
    pub fn fill(&mut self, map: &LandmarkMap, features: &Features, lens: &Lens) {
        map.projection.apply(&features.descriptors, &mut self.directions);
        let working_px = lens.size.width as f32 / working_size(lens.size).width as f32;
        self.all.clear();
        self.codes.clear();
        for (keypoint, direction) in features.keypoints.iter().zip(&self.directions) {
            let pixel = Vector2::from(keypoint.pixel).cast();
            let Some(point) = lens.unproject(pixel) else { continue };
            // Off its axis a wide lens gives fewer pixels to a unit than its focal length.
            let focal_px = ((pixel - Vector2::from(lens.centre_px)).norm_squared() + 1e-6 * lens.focal_px[0].powi(2)) / (point.norm_squared() + 1e-6);
            // An error is part the keypoint's, which grows with its level, and part the map's, which does not.
            let px_per_unit = (focal_px as f32 / (keypoint.scale * working_px)).sqrt();
            self.all.push(Sighting { point: point.cast().into(), px_per_unit });
            self.codes.push(code_of(direction));
        }
        for axis in 0..2 {
            let values = self.all.iter().map(|sighting| sighting.point[axis]);
            self.corner[axis] = values.clone().fold(0.0, f32::min) - 0.01;
            self.density[axis] = GRID[axis] as f32 / (values.fold(0.0, f32::max) + 0.01 - self.corner[axis]);
        }
        self.coarsest = self.all.iter().map(|sighting| sighting.px_per_unit).fold(f32::MAX, f32::min);
        self.cells = Lists::grouped(GRID[0] * GRID[1], self.all.iter().zip(0..).map(|(sighting, index)| (self.cell_of(sighting.point), index)));
    }

    /// The cell that holds a point, or the nearest one.
    #[inline]
    pub fn cell_of(&self, point: [f32; 2]) -> usize {
        self.line_of(point[1], 1) * GRID[0] + self.line_of(point[0], 0)
    }

    /// Whether a point lies among the sightings.
    #[inline]
    pub fn covers(&self, point: [f32; 2]) -> bool {
        (0..2).all(|axis| (0.0..GRID[axis] as f32).contains(&((point[axis] - self.corner[axis]) * self.density[axis])))
    }

    /// Calls `visit` with each sighting within `limit_px` of a point.
    #[inline(always)]
    pub fn near(&self, point: [f32; 2], limit_px: f32, mut visit: impl FnMut(usize)) {
        let reach = limit_px / self.coarsest;
        let [left, right] = [-reach, reach].map(|step| self.line_of(point[0] + step, 0));
        for row in self.line_of(point[1] - reach, 1)..=self.line_of(point[1] + reach, 1) {
            for &index in self.cells.span(row * GRID[0] + left, row * GRID[0] + right) {
                let Sighting { point: [u, v], px_per_unit } = self.all[usize::from(index)];
                if ((u - point[0]).powi(2) + (v - point[1]).powi(2)) * px_per_unit * px_per_unit < limit_px * limit_px {
                    visit(index.into());
                }
            }
        }
    }

    #[inline]
    fn line_of(&self, value: f32, axis: usize) -> usize {
        (((value - self.corner[axis]) * self.density[axis]) as u32 as usize).min(GRID[axis] - 1)
    }
}
