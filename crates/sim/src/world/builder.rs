//! Adds shapes to a world, in the axes of whatever is being built.

use super::{Material, Object, Texture, Triangle, World, patterns};
use glam::{Affine3A, Vec2, Vec3A};
use hereabouts_core::Random;
use rayon::prelude::*;
use std::sync::Arc;

const CYLINDER_SIDES: usize = 14;

/// The shared textures.
#[derive(Clone, Copy)]
pub enum Finish {
    Boards,
    Tiles,
    Bricks,
    Plaster,
    Wallpaper,
    Veneer,
    Speckle,
}

/// How each [`Finish`] is made, and the metres after which it repeats.
type Recipe = (fn(u32) -> Texture, f32);
const FINISHES: [Recipe; 7] = [
    (patterns::boards, 4.8),
    (patterns::tiles, 4.8),
    (patterns::bricks, 3.6),
    (patterns::plaster, 3.0),
    (patterns::wallpaper, 4.0),
    (patterns::veneer, 0.8),
    (patterns::speckle, 1.6),
];

/// A material, and how its texture lies on a surface.
#[derive(Clone, Copy)]
pub struct Paint {
    material: u32,
    /// `None` fits the texture to each face.
    repeat_m: Option<f32>,
}

pub struct Builder {
    pub world: World,
    /// From the axes that shapes are given in, to the world's.
    pub placement: Affine3A,
    /// Shifts repeating textures, so that no two things show the same part.
    pub texture_offset: Vec2,
    finishes: Vec<Arc<Texture>>,
}

impl Builder {
    pub fn new(name: &str, seed: u64) -> Self {
        Self {
            world: World { name: name.into(), seed, solid: true, ..World::default() },
            placement: Affine3A::IDENTITY,
            texture_offset: Vec2::ZERO,
            finishes: FINISHES.par_iter().map(|(make, _)| Arc::new(make((seed as u32).wrapping_mul(8)))).collect(),
        }
    }

    fn material(&mut self, colour: Vec3A, texture: Option<Arc<Texture>>, glows: bool, repeat_m: Option<f32>) -> Paint {
        self.world.materials.push(Material { colour, texture, glows });
        Paint { material: self.world.materials.len() as u32 - 1, repeat_m }
    }

    pub fn plain(&mut self, colour: impl Into<Vec3A>) -> Paint {
        self.material(colour.into(), None, false, None)
    }

    pub fn glowing(&mut self) -> Paint {
        self.material(Vec3A::new(1.0, 0.96, 0.86), None, true, None)
    }

    pub fn finish(&mut self, finish: Finish, colour: impl Into<Vec3A>) -> Paint {
        self.material(
            colour.into(),
            Some(self.finishes[finish as usize].clone()),
            false,
            Some(FINISHES[finish as usize].1),
        )
    }

    /// A picture of its own, with `side` texels each way.
    pub fn picture(&mut self, side: usize, random: &mut Random) -> Paint {
        self.material(Vec3A::ONE, Some(Arc::new(patterns::picture(side, 4 + side / 5, random))), false, None)
    }

    /// Makes one object of the shapes added since the last one.
    pub fn close_object(&mut self, movable: bool) {
        let first = self.world.objects.last().map_or(0, |object| object.triangles.end);
        self.world.objects.push(Object { triangles: first..self.world.triangles.len(), movable });
    }

    /// A box between two opposite corners.
    pub fn cuboid(&mut self, from: [f32; 3], to: [f32; 3], paint: Paint) {
        let (least, most) = (Vec3A::from(from).min(to.into()), Vec3A::from(from).max(to.into()));
        let size = most - least;
        let (x, y, z) = (Vec3A::X * size.x, Vec3A::Y * size.y, Vec3A::Z * size.z);
        for (corner, across, up) in [
            (least, x, z),
            (least + x, y, z),
            (least + x + y, -x, z),
            (least + y, -y, z),
            (least + z, x, y),
            (least + y, x, -y),
        ] {
            self.face([corner, corner + across, corner + across + up, corner + up], paint);
        }
    }

    /// An upright cylinder or cone, with its radius at the bottom and at the top.
    pub fn cylinder(&mut self, base: [f32; 3], height: f32, [lower, upper]: [f32; 2], paint: Paint) {
        let (bottom, top) = (Vec3A::from(base), Vec3A::from(base) + Vec3A::Z * height);
        let rim = |side: usize| {
            Vec3A::from(Vec2::from_angle(std::f32::consts::TAU * side as f32 / CYLINDER_SIDES as f32).extend(0.0))
        };
        for side in 0..CYLINDER_SIDES {
            let (a, b) = (rim(side), rim((side + 1) % CYLINDER_SIDES));
            let [left, right] = [side, side + 1].map(|side| side as f32 / CYLINDER_SIDES as f32);
            let uvs = [[left, 0.0], [right, 0.0], [right, 1.0], [left, 1.0]].map(Vec2::from);
            self.quad([bottom + a * lower, bottom + b * lower, top + b * upper, top + a * upper], uvs, paint);
            self.triangle([top, top + a * upper, top + b * upper], [Vec2::splat(0.5); 3], paint);
            self.triangle([bottom, bottom + b * lower, bottom + a * lower], [Vec2::splat(0.5); 3], paint);
        }
    }

    /// Four corners in a plane, anticlockwise from the front.
    pub fn face(&mut self, corners: [Vec3A; 4], paint: Paint) {
        let [across, up] = [1, 3].map(|corner| (corners[corner] - corners[0]).normalize_or_zero());
        let uvs = match paint.repeat_m {
            Some(metres) => {
                corners.map(|corner| Vec2::new(corner.dot(across), corner.dot(up)) / metres + self.texture_offset)
            }
            None => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
        };
        self.quad(corners, uvs, paint);
    }

    fn quad(&mut self, corners: [Vec3A; 4], uvs: [Vec2; 4], paint: Paint) {
        for picks in [[0, 1, 3], [2, 3, 1]] {
            self.triangle(picks.map(|pick| corners[pick]), picks.map(|pick| uvs[pick]), paint);
        }
    }

    fn triangle(&mut self, corners: [Vec3A; 3], uvs: [Vec2; 3], paint: Paint) {
        let triangle = Triangle {
            corners: corners.map(|corner| self.placement.transform_point3a(corner)),
            uvs,
            material: paint.material,
        };
        if triangle.cross().length_squared() > 0.0 {
            self.world.triangles.push(triangle);
        }
    }
}
