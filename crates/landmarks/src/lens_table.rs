//! Undoes a lens by table, which is many times faster than solving for each keypoint.

use hereabouts_core::Lens;
use nalgebra::Vector2;

/// Steps along the image's longer side. Interpolating is then well within a keypoint's own error.
const STEPS: usize = 80;

pub struct LensTable {
    pub lens: Lens,
    steps_per_px: f32,
    columns: usize,
    /// The point at each node, row by row. NaN where the lens gives none.
    points: Vec<Vector2<f32>>,
}

impl LensTable {
    pub fn new(lens: &Lens) -> Self {
        let step_px = lens.size.width.max(lens.size.height) as f64 / STEPS as f64;
        let [columns, rows] = [lens.size.width, lens.size.height].map(|side| (side as f64 / step_px) as usize + 2);
        let points = (0..columns * rows).map(|node| {
            let pixel = Vector2::new((node % columns) as f64, (node / columns) as f64) * step_px;
            lens.unproject(pixel).map_or(Vector2::repeat(f32::NAN), |point| point.cast())
        });
        Self { lens: *lens, steps_per_px: step_px.recip() as f32, columns, points: points.collect() }
    }

    /// As [`Lens::unproject`], for pixels inside the image.
    #[inline(always)]
    pub fn point(&self, pixel: [f32; 2]) -> Option<Vector2<f32>> {
        let (x, y) = (pixel[0] * self.steps_per_px, pixel[1] * self.steps_per_px);
        let (column, row) = (x as u16, y as u16);
        let nodes =
            self.points.get(usize::from(row) * self.columns + usize::from(column)..)?.get(..self.columns + 2)?;
        let across = |left: usize| nodes[left].lerp(&nodes[left + 1], x - f32::from(column));
        Some(across(0).lerp(&across(self.columns), y - f32::from(row))).filter(|point| !point.x.is_nan())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use hereabouts_core::{LensModel, Size};

    #[test]
    fn the_table_agrees_with_the_lens() {
        let size = Size { width: 640, height: 480 };
        for (focal_px, model, k1, limit_px) in
            [(400.0, LensModel::PlumbBob, -0.12, 0.1), (330.0, LensModel::Equidistant, 0.0, 0.2)]
        {
            let lens = Lens::new(size, [focal_px; 2], [322.0, 236.0], model, &[k1]).unwrap();
            let table = LensTable::new(&lens);
            for pixel in (0..600).map(|step| [20.3 + step as f32, 20.0 + (step * 7 % 440) as f32]) {
                let miss = lens.project(table.point(pixel).unwrap().cast()).pixel - Vector2::from(pixel).cast();
                assert!(miss.norm() < limit_px, "{pixel:?} {miss}");
            }
        }
    }
}
