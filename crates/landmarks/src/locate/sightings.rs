//! A query's keypoints as the map sees them: free of the lens, with the site's codes, and sorted into a grid.

use crate::lens_table::LensTable;
use crate::lists::Lists;
use crate::model::LandmarkMap;
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::Lens;
use hereabouts_vision::{CODE_WIDTH, Code, Features, code_of, working_size};
use nalgebra::Vector2;

/// The grid's cells across and down.
pub const GRID: [usize; 2] = [40, 30];
/// How far from a sighting a landmark may appear and still be matched with it.
pub const REACH_PX: f32 = 6.0;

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
    /// The sightings within reach of each cell, row by row.
    cells: Lists<u16>,
    /// The least point, and cells to a unit.
    corner: [f32; 2],
    density: [f32; 2],
    reached: Vec<(u16, u16)>,
    table: Option<LensTable>,
    directions: Vec<[f32; CODE_WIDTH]>,
}

impl Sightings {
    #[simd]
    pub fn fill<S: Simd>(&mut self, _: S, map: &LandmarkMap, features: &Features, lens: &Lens) {
        map.projection.apply(&features.descriptors, &mut self.directions);
        let working_px = lens.size.width as f32 / working_size(lens.size).width as f32;
        self.table.take_if(|table| table.lens != *lens);
        let table = self.table.get_or_insert_with(|| LensTable::new(lens));
        let (centre, focal_px) = (Vector2::from(lens.centre_px).cast::<f32>(), lens.focal_px[0] as f32);
        self.all.clear();
        self.codes.clear();
        let [mut least, mut most] = [Vector2::<f32>::zeros(); 2];
        for (keypoint, direction) in features.keypoints.iter().zip(&self.directions) {
            let Some(point) = table.point(keypoint.pixel) else { continue };
            // Off its axis a wide lens gives fewer pixels to a unit than its focal length.
            let squared_px = (Vector2::from(keypoint.pixel) - centre).norm_squared() + (0.01 * focal_px).powi(2);
            let squared_units = point.norm_squared() + 0.01 * 0.01;
            // An error is part the keypoint's, which grows with its level, and part the map's, which does not.
            let px_per_unit = (squared_px / (squared_units * keypoint.scale * working_px)).sqrt();
            self.all.push(Sighting { point: point.into(), px_per_unit });
            self.codes.push(code_of(direction));
            (least, most) = (least.inf(&point), most.sup(&point));
        }
        for (axis, cells) in GRID.into_iter().enumerate() {
            self.corner[axis] = least[axis] - 0.01;
            self.density[axis] = cells as f32 / (most[axis] + 0.01 - self.corner[axis]);
        }
        self.reached.clear();
        for (&Sighting { point: [u, v], px_per_unit }, index) in self.all.iter().zip(0..) {
            let reach = REACH_PX / px_per_unit;
            for row in self.line_of(v - reach, 1)..=self.line_of(v + reach, 1) {
                let columns = self.line_of(u - reach, 0)..self.line_of(u + reach, 0) + 1;
                self.reached.extend(columns.map(|column| ((row * GRID[0] + column) as u16, index)));
            }
        }
        self.cells = Lists::grouped(GRID[0] * GRID[1], self.reached.iter().map(|&(cell, index)| (cell.into(), index)));
    }

    /// The code of every keypoint, with those that the lens gives no ray for.
    pub fn all_codes(&self) -> Vec<Code> {
        self.directions.iter().map(code_of).collect()
    }

    /// The pixel that a sighting was at.
    pub fn pixel(&self, index: usize) -> Option<[f64; 2]> {
        Some(self.table.as_ref()?.lens.project(Vector2::from(self.all.get(index)?.point).cast()).pixel.into())
    }

    /// The cell that holds a point, or the nearest one.
    #[inline]
    pub fn cell_of(&self, point: [f32; 2]) -> usize {
        self.line_of(point[1], 1) * GRID[0] + self.line_of(point[0], 0)
    }

    /// The sightings that may lie within reach of a point in `cell`, and some others.
    #[inline]
    pub fn around(&self, cell: usize) -> &[u16] {
        &self.cells[cell]
    }

    /// As [`Self::cell_of`], and whether the point lies among the sightings.
    #[inline]
    pub fn cell_holding(&self, point: [f32; 2]) -> (usize, bool) {
        let (x, y) = (self.in_cells(point[0], 0), self.in_cells(point[1], 1));
        (self.cell_of(point), (x >= 0.0) & (x < GRID[0] as f32) & (y >= 0.0) & (y < GRID[1] as f32))
    }

    #[inline]
    fn line_of(&self, value: f32, axis: usize) -> usize {
        (self.in_cells(value, axis) as u32 as usize).min(GRID[axis] - 1)
    }

    #[inline]
    fn in_cells(&self, value: f32, axis: usize) -> f32 {
        (value - self.corner[axis]) * self.density[axis]
    }
}
