//! Textures made from a seed. All but the pictures are near white, for a material's colour to tint.

use super::Texture;
use glam::{Vec2, Vec3A};
use hereabouts_core::Random;
use rand::RngExt;

/// A number from 0 to 1 for each point of a lattice.
fn hash(x: u32, y: u32, seed: u32) -> f32 {
    let mut bits = x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77) ^ seed.wrapping_mul(0xc2b2_ae3d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ bits >> 12).wrapping_mul(0x297a_2d39);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from -0.5 to 0.5 that repeats every unit, with so many cells across and down.
fn noise(at: Vec2, [across, down]: [u32; 2], seed: u32) -> f32 {
    let scaled = (at + 1.0) * Vec2::new(across as f32, down as f32);
    let (x, y) = (scaled.x as u32, scaled.y as u32);
    let within = scaled - Vec2::new(x as f32, y as f32);
    let eased = within * within * (3.0 - 2.0 * within);
    let row =
        |y: u32| hash(x % across, y % down, seed) * (1.0 - eased.x) + hash((x + 1) % across, y % down, seed) * eased.x;
    row(y) * (1.0 - eased.y) + row(y + 1) * eased.y - 0.5
}

/// Pieces laid in rows, each row shifted by `shift`: a number for the piece at `at`, and whether that is a joint.
fn courses(at: Vec2, [across, down]: [u32; 2], shift: impl Fn(u32) -> f32, joint: Vec2, seed: u32) -> (f32, bool) {
    let y = at.y * down as f32;
    let x = at.x * across as f32 + shift(y as u32);
    (hash(x as u32 % across, y as u32, seed), x.fract() < joint.x || y.fract() < joint.y)
}

fn grey(side: usize, value: impl Fn(Vec2) -> f32) -> Texture {
    Texture::from_fn(side, side, |at| Vec3A::splat(value(at)))
}

/// Floorboards, 32 to a unit.
pub fn boards(seed: u32) -> Texture {
    grey(1024, |at| {
        let (piece, joint) = courses(at, [4, 32], |row| hash(row, 0, seed + 1), Vec2::new(0.005, 0.04), seed);
        let grain = 0.2 * noise(at + Vec2::X * piece, [20, 300], seed) + 0.08 * noise(at, [120, 400], seed + 2);
        let knot = (noise(at + piece, [70, 110], seed + 3) - 0.4).max(0.0) * 3.0;
        if joint { 0.45 } else { 0.7 + 0.2 * piece + grain - knot }
    })
}

/// Stone tiles, 12 to a unit.
pub fn tiles(seed: u32) -> Texture {
    grey(1024, |at| {
        let (piece, joint) = courses(at, [12, 12], |_| 0.0, Vec2::splat(0.025), seed);
        let veins = 0.12 * noise(at + piece, [50, 50], seed) + 0.1 * noise(at + piece, [160, 160], seed + 1);
        if joint { 0.5 } else { 0.76 + 0.16 * piece + veins }
    })
}

/// Bricks, 16 by 48 to a unit.
pub fn bricks(seed: u32) -> Texture {
    grey(1024, |at| {
        let (piece, joint) = courses(at, [16, 48], |row| 0.5 * (row % 2) as f32, Vec2::new(0.05, 0.14), seed);
        if joint { 0.95 } else { 0.55 + 0.3 * piece + 0.15 * noise(at, [200, 200], seed) }
    })
}

/// Paint, with faint unevenness.
pub fn plaster(seed: u32) -> Texture {
    grey(512, |at| 0.95 + 0.03 * noise(at, [12, 12], seed) + 0.025 * noise(at, [100, 100], seed + 1))
}

/// Wallpaper with scattered leaves.
pub fn wallpaper(seed: u32) -> Texture {
    grey(1024, |at| {
        let leaf = noise(at, [48, 36], seed) + 0.5 * noise(at, [110, 110], seed + 1);
        0.95 - 0.14 * ((leaf - 0.2) * 25.0).clamp(0.0, 1.0) - 0.04 * ((at.x * 40.0) as u32 % 2) as f32
    })
}

/// The grain of furniture.
pub fn veneer(seed: u32) -> Texture {
    grey(256, |at| 0.85 + 0.2 * noise(at, [40, 3], seed) + 0.1 * noise(at, [100, 12], seed + 1))
}

/// Cloth, carpet and stone worktops.
pub fn speckle(seed: u32) -> Texture {
    grey(512, |at| {
        0.82 + 0.2 * noise(at, [200, 200], seed)
            + 0.14 * noise(at, [50, 50], seed + 1)
            + 0.08 * noise(at, [9, 9], seed + 2)
    })
}

/// A colour that is neither garish nor grey.
pub fn muted(random: &mut Random) -> Vec3A {
    let level = random.random_range(0.25..0.8);
    // Interiors run from warm to cool far more than from green to purple.
    let (warmth, green) = (random.random_range(-0.2..0.26), random.random_range(-0.05..0.06));
    Vec3A::new(level + warmth, level + green, level - warmth)
}

/// Overlapping shapes on a plain ground: a painting, a poster, a label or a rug.
pub fn picture(side: usize, shapes: usize, random: &mut Random) -> Texture {
    let ground = muted(random).lerp(Vec3A::ONE, random.random_range(0.0..0.9));
    let mut shape = |layer: usize| {
        let centre = Vec2::new(random.random(), random.random());
        let reach = Vec2::new(random.random_range(0.03..0.3), random.random_range(0.03..0.3))
            * (1.0 - 0.6 * layer as f32 / shapes as f32);
        let turn = Vec2::from_angle(if random.random() { 0.0 } else { random.random_range(0.0..3.1) });
        (centre, reach.recip(), turn, random.random_range(0..3), muted(random) * random.random_range(0.5..1.3))
    };
    let shapes: Vec<_> = (0..shapes).map(&mut shape).collect();
    Texture::from_fn(side, side, |at| {
        let top = shapes.iter().rev().find(|&&(centre, shrink, turn, kind, _)| {
            let local = turn.rotate(at - centre) * shrink;
            1.0 > [local.length_squared(), local.abs().max_element(), (2.0 * local.x.abs() + local.y).max(-local.y)]
                [kind]
        });
        top.map_or(ground, |shape| shape.4)
    })
}
