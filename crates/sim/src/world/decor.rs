//! The small things that make one place differ from another.

use super::furniture::Maker;
use super::patterns::muted;
use super::shell::Wall;
use glam::{Vec2, Vec3A};
use rand::RngExt;
use std::ops::Range;

/// A row of jars, bottles and packets, standing at height `z`.
pub fn small_things(maker: &mut Maker, span: Range<f32>, y: f32, z: f32) {
    let mut x = span.start + maker.style.random_range(0.08..0.2);
    while x < span.end - 0.08 {
        let (half, height) = (maker.style.random_range(0.035..0.075), maker.style.random_range(0.1..0.24));
        let (label, y) = (maker.builder.picture(32, maker.style), y + maker.style.random_range(-0.05..0.05));
        if maker.style.random() {
            maker.builder.cylinder([x, y, z], height, [half; 2], label);
            maker.builder.cylinder([x, y, z + height], 0.07, [half, 0.012], maker.dark);
        } else {
            let turn = maker.style.random_range(-0.5..0.5);
            maker.shifted([x, y, z], turn, |maker| maker.cuboid([-half, -0.03, 0.0], [half, 0.03, height], label));
        }
        x += maker.style.random_range(0.16..0.4);
    }
}

/// A shelf's books, with gaps.
pub fn books(maker: &mut Maker, span: Range<f32>, z: f32) {
    let mut x = span.start;
    while x < span.end - 0.07 {
        let [width, depth, height] = [0.025..0.065, 0.2..0.28, 0.18..0.3].map(|range| maker.style.random_range(range));
        if maker.style.random_bool(0.85) {
            let spine = maker.builder.plain(muted(maker.style) * maker.style.random_range(0.5..1.2));
            maker.cuboid([x, 0.02, z], [x + width, depth, z + height], spine);
        }
        x += width + 0.002;
    }
}

pub fn plant(maker: &mut Maker, [x, y]: [f32; 2]) {
    let pot = maker.builder.picture(32, maker.style);
    maker.builder.cylinder([x, y, 0.0], 0.32, [0.12, 0.16], pot);
    for _ in 0..22 {
        let green = maker.builder.plain(Vec3A::new(0.25, 0.5, 0.22) * maker.style.random_range(0.6..1.3));
        let [turn, reach, rise] =
            [0.0..std::f32::consts::TAU, 0.06..0.22, 0.3..0.7].map(|range| maker.style.random_range(range));
        let tip = Vec3A::new(reach, 0.0, rise);
        let leaf = [Vec3A::ZERO, tip * 0.65 - Vec3A::Y * 0.04, tip, tip * 0.65 + Vec3A::Y * 0.04];
        maker.shifted([x, y, 0.3], turn, |maker| {
            maker.builder.face(leaf, green);
            maker.builder.face([leaf[0], leaf[3], leaf[2], leaf[1]], green);
        });
    }
}

/// Centred on the builder's origin.
pub fn rug(maker: &mut Maker, size: Vec2) {
    let weave = maker.builder.picture(256, maker.style);
    maker.cuboid([-size.x / 2.0, -size.y / 2.0, 0.0], [size.x / 2.0, size.y / 2.0, 0.006], weave);
    maker.builder.close_object(false);
}

/// Pictures, posters and sockets along the stretches of a wall that are not `covered`.
pub fn hang(maker: &mut Maker, wall: &Wall, covered: &[Range<f32>]) {
    let mut x = maker.style.random_range(0.1..0.4);
    while x < wall.length {
        let [width, height, bottom, socket] =
            [0.35..0.8, 0.45..0.85, 0.6..1.1, 0.2..0.5].map(|range| maker.style.random_range(range));
        let end = x + width;
        if end > wall.length - 0.08 || covered.iter().any(|span| x < span.end + 0.08 && span.start - 0.08 < end) {
            x += 0.15;
            continue;
        }
        let (canvas, frame) = (
            maker.builder.picture(128, maker.unique),
            [maker.dark, maker.wood, maker.white][maker.style.random_range(0..3)],
        );
        maker.cuboid([x, 0.0, bottom], [end, 0.016, bottom + height], frame);
        maker.cuboid([x + 0.03, 0.016, bottom + 0.03], [end - 0.03, 0.019, bottom + height - 0.03], canvas);
        if maker.style.random() {
            maker.cuboid([x, 0.0, socket], [x + 0.15, 0.012, socket + 0.08], maker.white);
            [0.025, 0.095].into_iter().for_each(|hole| {
                maker.cuboid([x + hole, 0.012, socket + 0.025], [x + hole + 0.03, 0.014, socket + 0.055], maker.dark)
            });
        }
        x = end + maker.style.random_range(0.2..0.6);
    }
    maker.builder.close_object(false);
}
