//! A room's floor, ceiling, lamps, and its half of each wall.

use super::Window;
use super::builder::{Builder, Finish, Paint};
use super::layouts::{Layout, Room, Use};
use super::patterns::muted;
use glam::{Affine3A, Quat, Vec2, Vec3A};
use hereabouts_core::Random;
use rand::RngExt;
use std::ops::Range;

const HEIGHT_M: f32 = 2.6;
const THICKNESS_M: f32 = 0.06;
const LAMP_SPACING_M: f32 = 4.0;
/// Half the width, and the heights.
const DOOR: (f32, Range<f32>) = (0.55, 0.0..2.05);
const WINDOW: (f32, Range<f32>) = (0.75, 1.0..2.2);

/// A wall's inner face. Its own x runs along it, and its y into the room.
pub struct Wall {
    pub placement: Affine3A,
    pub length: f32,
    pub doors: Vec<Range<f32>>,
    pub windows: Vec<Range<f32>>,
    pub plain: bool,
}

pub fn build(
    builder: &mut Builder,
    layout: &Layout,
    room: &Room,
    style: &mut Random,
    unique: &mut Random,
) -> [Wall; 4] {
    let (least, most) = (room.least, room.most);
    (builder.placement, builder.texture_offset) = (Affine3A::IDENTITY, Vec2::new(unique.random(), unique.random()));
    let floor = match room.used_as {
        Use::Kitchen => builder.finish(Finish::Tiles, muted(style).lerp(Vec3A::splat(0.9), 0.7)),
        _ => builder.finish(
            Finish::Boards,
            Vec3A::new(0.9, 0.7, 0.48).lerp(Vec3A::splat(0.8), style.random_range(0.0..0.6))
                * style.random_range(0.7..1.05),
        ),
    };
    let white = builder.plain([0.93, 0.92, 0.9]);
    builder.cuboid([least.x, least.y, -0.1], [most.x, most.y, 0.0], floor);
    builder.cuboid([least.x, least.y, HEIGHT_M], [most.x, most.y, HEIGHT_M + 0.1], white);
    lamps(builder, room);
    builder.close_object(false);

    let (tint, accent) = (muted(style).lerp(Vec3A::ONE, 0.72), style.random_range(0..4));
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
        .map(|corner| (least + THICKNESS_M) * (1.0 - corner) + (most - THICKNESS_M) * corner);
    std::array::from_fn(|index| {
        let wall = Wall::new(layout, corners[index], corners[(index + 1) % 4], room.plain_wall == Some(index));
        let paint = match (index + 4 - accent) % 4 {
            _ if wall.plain => builder.plain(tint),
            0 => builder.finish(Finish::Bricks, Vec3A::new(0.85, 0.58, 0.46).lerp(Vec3A::splat(0.9), style.random())),
            1 | 3 if room.used_as != Use::Corridor => builder.finish(Finish::Plaster, tint),
            _ => builder.finish(Finish::Wallpaper, tint),
        };
        (builder.placement, builder.texture_offset) = (wall.placement, Vec2::new(unique.random(), unique.random()));
        wall.raise(builder, paint, white);
        builder.close_object(false);
        wall
    })
}

fn lamps(builder: &mut Builder, room: &Room) {
    let (size, shade) = (room.most - room.least, builder.glowing());
    let counts = (size / LAMP_SPACING_M).round().max(Vec2::ONE);
    for (column, row) in (0..counts.x as u16).flat_map(|column| (0..counts.y as u16).map(move |row| (column, row))) {
        let at = room.least + size * (Vec2::new(column.into(), row.into()) + 0.5) / counts;
        builder.cylinder([at.x, at.y, HEIGHT_M - 0.14], 0.14, [0.14, 0.22], shade);
        builder.world.lamps.push(at.extend(HEIGHT_M - 0.35).into());
    }
}

impl Wall {
    fn new(layout: &Layout, start: Vec2, end: Vec2, plain: bool) -> Self {
        let placement =
            Affine3A::from_rotation_translation(Quat::from_rotation_z((end - start).to_angle()), start.extend(0.0));
        let length = start.distance(end);
        let openings = |points: &[Vec2], half: f32| {
            let local = points.iter().map(|point| placement.inverse().transform_point3(point.extend(0.0)));
            let on_wall =
                local.filter(|point| (point.y + THICKNESS_M).abs() < 0.01 && (0.0..length).contains(&point.x));
            on_wall.map(|point| point.x - half..point.x + half).collect()
        };
        Self {
            placement,
            length,
            doors: openings(&layout.doors, DOOR.0),
            windows: openings(&layout.windows, WINDOW.0),
            plain,
        }
    }

    fn raise(&self, builder: &mut Builder, paint: Paint, trim: Paint) {
        let doors = self.doors.iter().map(|span| (span.clone(), DOOR.1));
        let mut openings: Vec<_> = doors.chain(self.windows.iter().map(|span| (span.clone(), WINDOW.1))).collect();
        openings.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
        let mut piece = |span: Range<f32>, heights: Range<f32>| {
            builder.cuboid([span.start, -THICKNESS_M, heights.start], [span.end, 0.0, heights.end], paint);
            if heights.start == 0.0 {
                builder.cuboid([span.start, 0.0, 0.0], [span.end, 0.015, 0.09], trim);
            }
        };
        let mut reached = 0.0;
        for (span, heights) in &openings {
            piece(reached..span.start, 0.0..HEIGHT_M);
            piece(span.clone(), heights.end..HEIGHT_M);
            if heights.start > 0.0 {
                piece(span.clone(), 0.0..heights.start);
            }
            reached = span.end;
        }
        piece(reached..self.length + THICKNESS_M, 0.0..HEIGHT_M);

        for (span, heights) in openings {
            let mut bar = |x: f32, z: f32, [to_x, to_z]: [f32; 2], depth: f32| {
                builder.cuboid([x - 0.03, -THICKNESS_M, z - 0.03], [to_x + 0.03, depth, to_z + 0.03], trim)
            };
            [span.start, span.end].into_iter().for_each(|x| bar(x, heights.start, [x, heights.end], 0.02));
            bar(span.start, heights.end, [span.end, heights.end], 0.025);
            if heights.start > 0.0 {
                let (x, z) = ((span.start + span.end) / 2.0, (heights.start + heights.end) / 2.0);
                bar(span.start, heights.start, [span.end, heights.start], 0.08);
                bar(x, heights.start, [x, heights.end], -0.01);
                bar(span.start, z + 0.2, [span.end, z + 0.2], -0.015);
                builder.world.windows.push(Window {
                    centre: self.placement.transform_point3a(Vec3A::new(x, 0.1, z)),
                    inward: self.placement.transform_vector3a(Vec3A::Y),
                    size: Vec2::new(span.end - span.start, heights.end - heights.start),
                });
            }
        }
    }
}
