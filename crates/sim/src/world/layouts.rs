//! The floor plans of the built-in worlds.

use super::builder::Builder;
use super::{World, furnish, shell};
use glam::Vec2;
use hereabouts_core::{Outline, Random, seeded};
use rand::RngExt;

const CORRIDOR_M: f32 = 2.0;
const ROOM_DEPTH_M: f32 = 4.6;
/// Rooms on each side of a corridor, in a building of up to sixteen. Larger ones get longer corridors and more of them.
const LEAST_ROW: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Kitchen,
    Living,
    Bedroom,
    Office,
    Corridor,
}

/// A rectangle between the middles of its walls.
#[derive(Clone)]
pub struct Room {
    pub name: String,
    pub used_as: Use,
    pub least: Vec2,
    pub most: Vec2,
    /// Sets its paint and furniture. Rooms of one size with the same seed look alike, but for their pictures.
    pub seed: u64,
    /// A wall to leave bare: 0 is the one at the least y, and the rest follow anticlockwise.
    pub plain_wall: Option<usize>,
}

/// Doors and windows are points on the walls' middles.
#[derive(Default)]
pub struct Layout {
    pub rooms: Vec<Room>,
    pub doors: Vec<Vec2>,
    pub windows: Vec<Vec2>,
}

impl Layout {
    fn room(&mut self, name: &str, used_as: Use, least: [f32; 2], most: [f32; 2], seed: u64) {
        self.rooms.push(Room {
            name: name.into(),
            used_as,
            least: least.into(),
            most: most.into(),
            seed,
            plain_wall: None,
        });
    }
}

pub fn build(name: &str, seed: u64, layout: &Layout) -> World {
    let (mut builder, mut unique) = (Builder::new(name, seed), seeded(!seed));
    for room in &layout.rooms {
        let style = &mut seeded(room.seed);
        let walls = shell::build(&mut builder, layout, room, style, &mut unique);
        furnish::furnish(&mut builder, room, &walls, style, &mut unique);
        let (least, most) = (room.least.as_dvec2(), room.most.as_dvec2());
        let corners = [[least.x, least.y], [most.x, least.y], [most.x, most.y], [least.x, most.y]];
        let corners = corners.map(|corner| corner.map(|metres| (metres * 1000.0).round() / 1000.0));
        builder.world.outlines.push(Outline { room: room.name.clone(), corners: corners.into() });
    }
    builder.world
}

pub fn kitchen(seed: u64) -> Layout {
    let mut layout = Layout { windows: vec![Vec2::new(2.5, 0.0)], ..Layout::default() };
    layout.room("kitchen", Use::Kitchen, [0.0, 0.0], [5.0, 7.0], seed);
    layout.rooms[0].plain_wall = Some(2);
    layout
}

pub fn flat(seed: u64) -> Layout {
    let (random, mut layout) = (&mut seeded(seed), Layout::default());
    let (width, south, north) =
        (random.random_range(9.0..9.8), random.random_range(5.0..5.6), random.random_range(4.2..5.0));
    let (hall_from, hall_to, depth) = (4.2, 5.9, 9.5);
    layout.room("living", Use::Living, [0.0, 0.0], [south, hall_from], random.random());
    layout.room("kitchen", Use::Kitchen, [south, 0.0], [width, hall_from], random.random());
    layout.room("hall", Use::Corridor, [0.0, hall_from], [width, hall_to], random.random());
    layout.room("bedroom", Use::Bedroom, [0.0, hall_to], [north, depth], random.random());
    layout.room("study", Use::Office, [north, hall_to], [width, depth], random.random());
    layout.doors = [[south - 1.2, hall_from], [south + 1.1, hall_from], [north - 1.0, hall_to], [north + 1.3, hall_to]]
        .map(Vec2::from)
        .into();
    layout.windows = [[south / 2.0, 0.0], [(south + width) / 2.0, 0.0], [0.0, 2.0], [north / 2.0, depth], [width, 7.7]]
        .map(Vec2::from)
        .into();
    layout
}

/// Wings run east from a corridor along the west side, each with rooms on both sides of a corridor of its own.
pub fn building(rooms: usize, seed: u64) -> Layout {
    let (random, mut layout) = (&mut seeded(seed), Layout::default());
    let row_length = LEAST_ROW.max(rooms.isqrt());
    let (wings, wing_m) = (rooms.div_ceil(2 * row_length), 2.0 * ROOM_DEPTH_M + CORRIDOR_M + 4.0);
    let mut designs: Vec<Design> = Vec::new();
    for wing in 0..wings {
        let (corridor_y, mut length) = (wing as f32 * wing_m + ROOM_DEPTH_M, 0.0f32);
        let mut row_ends = [CORRIDOR_M; 2];
        for index in wing * 2 * row_length..rooms.min((wing + 1) * 2 * row_length) {
            // A twin is on the same side of its corridor as its model, so that it also faces the same way.
            designs.push(if index % 4 == 3 {
                designs[random.random_range(0..=index / 4) * 4 + 1]
            } else {
                Design::new(index, random)
            });
            let (Design { used_as, width, door, seed }, side) = (designs[index], index % 2);
            let (x, door_y) = (row_ends[side], corridor_y + side as f32 * CORRIDOR_M);
            let outer_y = door_y + if side == 0 { -ROOM_DEPTH_M } else { ROOM_DEPTH_M };
            layout.room(
                &format!("room{:02}", index + 1),
                used_as,
                [x, door_y.min(outer_y)],
                [x + width, door_y.max(outer_y)],
                seed,
            );
            layout.doors.push(Vec2::new(x + door, door_y));
            layout.windows.push(Vec2::new(x + width / 2.0, outer_y));
            row_ends[side] += width;
            length = length.max(row_ends[side]);
        }
        layout.room(
            "corridor",
            Use::Corridor,
            [CORRIDOR_M, corridor_y],
            [length, corridor_y + CORRIDOR_M],
            random.random(),
        );
        layout.doors.push(Vec2::new(CORRIDOR_M, corridor_y + CORRIDOR_M / 2.0));
    }
    let north = (wings - 1) as f32 * wing_m + ROOM_DEPTH_M + CORRIDOR_M + 1.0;
    layout.room("corridor", Use::Corridor, [0.0, ROOM_DEPTH_M - 1.0], [CORRIDOR_M, north], random.random());
    layout
}

#[derive(Clone, Copy)]
struct Design {
    used_as: Use,
    width: f32,
    /// From the west wall.
    door: f32,
    seed: u64,
}

impl Design {
    fn new(index: usize, random: &mut Random) -> Self {
        let uses = [Use::Living, Use::Office, Use::Kitchen, Use::Bedroom, Use::Office];
        // Quarters add up exactly, so twins are laid out exactly alike.
        let width = f32::from(random.random_range(17..22u8)) / 4.0;
        Self {
            used_as: uses[index % uses.len()],
            width,
            door: if random.random() { 1.25 } else { width - 1.25 },
            seed: random.random(),
        }
    }
}
