//! Moves furniture about, without pushing it into anything.

use super::{Triangle, World, bounds};
use crate::grid::Grid;
use glam::{Affine3A, Vec3, Vec3Swizzles};
use hereabouts_core::seeded;
use rand::RngExt;

const MAX_SHIFT_M: f32 = 0.4;
const MAX_TURN: f32 = 0.35;
const TRIES: usize = 30;
/// What lies between these heights can collide: above rugs, and below what hangs on walls.
const HEIGHTS: std::ops::Range<f32> = 0.04..0.75;
/// Something that shares more of its footprint than this holds other things, or is part of them.
const MAX_SHARED: f32 = 0.3;

pub fn move_furniture(world: &mut World) {
    let [least, most] = bounds(&world.triangles);
    let (grid, mut random) = (Grid::around(least.xy(), most.xy()), seeded(world.seed ^ 0x6d6f_7665));
    let footprint = |triangles: &[Triangle]| {
        let mut cells = Vec::new();
        triangles.iter().for_each(|triangle| grid.cover(&triangle.corners, &HEIGHTS, |cell| cells.push(cell)));
        cells.sort_unstable();
        cells.dedup();
        cells
    };
    let mut users = vec![0u32; grid.len()];
    world
        .objects
        .iter()
        .flat_map(|object| footprint(&world.triangles[object.triangles.clone()]))
        .for_each(|cell| users[cell] += 1);

    for object in world.objects.iter().filter(|object| object.movable) {
        let triangles = &mut world.triangles[object.triangles.clone()];
        let (old, centre) = (footprint(triangles), Vec3::from(bounds(triangles).iter().sum::<glam::Vec3A>() / 2.0));
        old.iter().for_each(|&cell| users[cell] -= 1);
        let shared = |cells: &[usize]| cells.iter().filter(|&&cell| users[cell] > 0).count();
        let free_standing = (shared(&old) as f32) < MAX_SHARED * old.len() as f32;
        let moved = (0..if free_standing { TRIES } else { 0 }).find_map(|_| {
            let shift = Vec3::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0), 0.0) * MAX_SHIFT_M;
            let turn = Affine3A::from_rotation_z(random.random_range(-MAX_TURN..MAX_TURN));
            let motion = Affine3A::from_translation(centre + shift) * turn * Affine3A::from_translation(-centre);
            let moved = triangles.iter().map(|triangle| Triangle {
                corners: triangle.corners.map(|corner| motion.transform_point3a(corner)),
                ..*triangle
            });
            Some(moved.collect::<Vec<_>>()).filter(|moved| shared(&footprint(moved)) == 0)
        });
        if let Some(moved) = moved {
            triangles.copy_from_slice(&moved);
        }
        footprint(triangles).into_iter().for_each(|cell| users[cell] += 1);
    }
}
