//! Finds each piece of furniture and each picture a place in a room.

use super::builder::Builder;
use super::decor;
use super::furniture::{self as pieces, Piece};
use super::layouts::{Room, Use};
use super::shell::Wall;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use hereabouts_core::Random;
use rand::RngExt;
use std::ops::Range;

const TRIES: usize = 40;
/// The floor kept clear in front of a door, and around what stands free.
const DOOR_CLEARANCE_M: f32 = 1.3;
const PASSAGE_M: f32 = 0.85;
/// Anything taller would block a window or hide a picture.
const LOW_M: f32 = 1.0;

type Rect = [Vec2; 2];

struct Plan<'a> {
    walls: &'a [Wall; 4],
    /// Floor that is stood on, and floor that must stay clear.
    taken: Vec<Rect>,
    doorways: Vec<Rect>,
    /// The stretches of each wall where nothing more can hang.
    covered: [Vec<Range<f32>>; 4],
}

pub fn furnish(builder: &mut Builder, room: &Room, walls: &[Wall; 4], style: &mut Random, unique: &mut Random) {
    use pieces::*;
    let size = room.most - room.least;
    let along_walls: Vec<&Piece> = match room.used_as {
        Use::Kitchen => vec![&COUNTER, &COOKER, &FRIDGE, &SINK, &COUNTER, &SHELVES, &PLANT, &CARTONS],
        Use::Living => vec![&SOFA, &SHELVES, &TELEVISION, &SIDEBOARD, &CHAIR, &PLANT, &CARTONS],
        Use::Bedroom => vec![&BED, &WARDROBE, &SIDEBOARD, &SHELVES, &CHAIR, &PLANT],
        Use::Office => vec![&DESK, &SHELVES, &SHELVES, &SIDEBOARD, &CARTONS, &CHAIR, &PLANT],
        Use::Corridor => {
            [&SHELVES, &PLANT, &CARTONS].into_iter().cycle().take((size.max_element() / 3.0) as usize).collect()
        }
    };
    let doorways = walls.iter().flat_map(|wall| {
        wall.doors.iter().map(|door| footprint(wall, door.start - 0.25..door.end + 0.25, DOOR_CLEARANCE_M))
    });
    let covered = walls.each_ref().map(|wall| wall.doors.iter().chain(&wall.windows).cloned().collect());
    let mut plan = Plan { walls, taken: Vec::new(), doorways: doorways.collect(), covered };
    let mut maker = Maker::new(builder, style, unique);
    for piece in along_walls {
        if let Some(placement) = plan.against_wall(piece, maker.style) {
            maker.place(piece, placement);
        }
    }
    if room.used_as != Use::Corridor {
        let table = if room.used_as == Use::Kitchen { &DINING_TABLE } else { &LOW_TABLE };
        if let Some(placement) = plan.in_the_open(table, room, maker.style) {
            maker.place(table, placement);
        }
    }
    let middle = (room.least + room.most) / 2.0
        + size * Vec2::new(maker.style.random_range(-0.1..0.1), maker.style.random_range(-0.1..0.1));
    maker.builder.placement = Affine3A::from_translation(middle.extend(0.0));
    if room.used_as != Use::Kitchen {
        decor::rug(&mut maker, (size * 0.45).min(Vec2::splat(2.6)));
    }
    for (wall, covered) in walls.iter().zip(&plan.covered).filter(|(wall, _)| !wall.plain) {
        maker.builder.placement = wall.placement;
        decor::hang(&mut maker, wall, covered);
    }
}

impl Plan<'_> {
    fn against_wall(&mut self, piece: &Piece, random: &mut Random) -> Option<Affine3A> {
        let [width, depth, height] = piece.size;
        (0..TRIES).find_map(|_| {
            let index = random.random_range(0..4);
            let wall = &self.walls[index];
            let start = 0.03 + random.random::<f32>() * (wall.length - width - 0.06);
            let span = start..start + width;
            let (rect, with_access) =
                (footprint(wall, span.clone(), depth), footprint(wall, span.clone(), depth + PASSAGE_M));
            let blocks = self.taken.iter().any(|other| overlap(&with_access, other))
                || self.doorways.iter().any(|other| overlap(&rect, other));
            let hides = height > LOW_M
                && self.covered[index].iter().any(|other| span.start < other.end && other.start < span.end);
            let fits = wall.length > width + 0.1 && self.walls[(index + 1) % 4].length > depth + 1.1;
            (fits && !wall.plain && !blocks && !hides).then(|| {
                self.taken.push(rect);
                self.covered[index].extend((height > LOW_M).then_some(span));
                wall.placement * Affine3A::from_translation(Vec3::new(start, 0.02, 0.0))
            })
        })
    }

    fn in_the_open(&self, piece: &Piece, room: &Room, random: &mut Random) -> Option<Affine3A> {
        let size = Vec3::from(piece.size).xy();
        (0..TRIES).find_map(|_| {
            let corner = room.least + (room.most - room.least - size) * Vec2::new(random.random(), random.random());
            let with_passage = [corner - PASSAGE_M, corner + size + PASSAGE_M];
            let inside = with_passage[0].cmpgt(room.least).all() && with_passage[1].cmplt(room.most).all();
            let blocks = self.taken.iter().any(|other| overlap(&with_passage, other))
                || self.doorways.iter().any(|other| overlap(&[corner, corner + size], other));
            (inside && !blocks).then(|| Affine3A::from_translation(corner.extend(0.0)))
        })
    }
}

fn footprint(wall: &Wall, span: Range<f32>, depth: f32) -> Rect {
    let [a, b] = [Vec3::new(span.start, 0.0, 0.0), Vec3::new(span.end, depth, 0.0)]
        .map(|corner| wall.placement.transform_point3(corner).xy());
    [a.min(b), a.max(b)]
}

fn overlap(a: &Rect, b: &Rect) -> bool {
    a[0].cmplt(b[1]).all() && b[0].cmplt(a[1]).all()
}
