//! Brightness over each side of each triangle, traced a tile at a time when it is first needed.

use super::lighting::Lighting;
use crate::world::{Triangle, World};
use glam::{Vec2, Vec3A};
use std::sync::OnceLock;

const SPACING_M: f32 = 0.07;
/// A tile's side, in steps between traced points.
const TILE: usize = 12;
/// Very large triangles are traced more coarsely.
const MAX_STEPS: f32 = 600.0;

/// A grid over the parallelogram of a triangle's two shorter sides.
struct Chart {
    /// The corner between those sides.
    corner: usize,
    steps: [usize; 2],
    first_tile: usize,
}

/// Brightness at a tile's points, row by row.
type Tile = OnceLock<Box<[Vec3A]>>;

pub struct Lightmaps {
    charts: Vec<Chart>,
    /// For the front, then the back.
    tiles: Vec<[Tile; 2]>,
}

impl Lightmaps {
    pub fn new(world: &World) -> Self {
        let mut tiles = 0;
        let charts = world.triangles.iter().map(|triangle| {
            let opposite =
                |corner: usize| triangle.corners[(corner + 1) % 3].distance(triangle.corners[(corner + 2) % 3]);
            let corner = (1..3).fold(0, |best, corner| if opposite(corner) > opposite(best) { corner } else { best });
            let steps =
                sides(triangle, corner).map(|side| (side.length() / SPACING_M).round().clamp(1.0, MAX_STEPS) as usize);
            let first_tile = tiles;
            tiles += steps[0].div_ceil(TILE) * steps[1].div_ceil(TILE);
            Chart { corner, steps, first_tile }
        });
        Self { charts: charts.collect(), tiles: std::iter::repeat_with(Default::default).take(tiles).collect() }
    }

    /// The brightness at the point with these barycentric weights.
    #[inline]
    pub fn at(&self, lighting: &Lighting, index: usize, triangle: &Triangle, back: bool, weights: Vec3A) -> Vec3A {
        let chart = &self.charts[index];
        let [a, b, c] = weights.to_array();
        let along = [[b, c], [c, a], [a, b]][chart.corner];
        let [(x, right), (y, up)] = [0, 1].map(|axis| {
            let at = along[axis] * chart.steps[axis] as f32;
            let step = (at as u32 as usize).min(chart.steps[axis] - 1);
            (step, at - step as f32)
        });
        let tile =
            &self.tiles[chart.first_tile + y / TILE * chart.steps[0].div_ceil(TILE) + x / TILE][usize::from(back)];
        let points = tile.get_or_init(|| chart.trace(lighting, triangle, back, [x / TILE * TILE, y / TILE * TILE]));
        let row = (chart.steps[0] - x / TILE * TILE).min(TILE) + 1;
        let points = &points[y % TILE * row + x % TILE..][..row + 2];
        points[0].lerp(points[1], right).lerp(points[row].lerp(points[row + 1], right), up)
    }
}

impl Chart {
    #[cold]
    fn trace(&self, lighting: &Lighting, triangle: &Triangle, back: bool, first: [usize; 2]) -> Box<[Vec3A]> {
        let (origin, [across, along]) = (triangle.corners[self.corner], sides(triangle, self.corner));
        let normal = triangle.cross().normalize() * if back { -1.0 } else { 1.0 };
        let step = Vec2::new(self.steps[0] as f32, self.steps[1] as f32).recip();
        // Points on an edge would be half inside the wall or the floor that it meets.
        let inset = (0.01 / Vec2::new(across.length(), along.length())).min(Vec2::splat(0.25));
        let point = |x: usize, y: usize| {
            let mut share = (Vec2::new(x as f32, y as f32) * step).clamp(inset, 1.0 - inset);
            // A lone small triangle is part of a curved surface, which its plane soon leaves.
            if self.steps == [1, 1] {
                share /= share.element_sum().max(1.0);
            }
            origin + across * share.x + along * share.y
        };
        let [columns, rows] = [0, 1].map(|axis| first[axis]..=(first[axis] + TILE).min(self.steps[axis]));
        let spans = [across * step.x, along * step.y];
        let sources =
            lighting.sources_near(point(first[0], first[1]), TILE as f32 * (spans[0].length() + spans[1].length()));
        let points = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
        points.map(|(x, y)| lighting.brightness(&sources, point(x, y), normal, spans)).collect()
    }
}

fn sides(triangle: &Triangle, corner: usize) -> [Vec3A; 2] {
    [1, 2].map(|step| triangle.corners[(corner + step) % 3] - triangle.corners[corner])
}
