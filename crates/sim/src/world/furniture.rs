//! The pieces of furniture. Each is built with its back along the x axis and its front toward y.

use super::builder::{Builder, Finish, Paint};
use super::decor;
use super::patterns::muted;
use glam::{Affine3A, Vec2, Vec3, Vec3A};
use hereabouts_core::Random;
use rand::RngExt;

pub struct Piece {
    /// Width, depth and height.
    pub size: [f32; 3],
    movable: bool,
    build: fn(&mut Maker, [f32; 3]),
}

/// A builder, with a room's own materials and chances.
pub struct Maker<'a> {
    pub builder: &'a mut Builder,
    /// The same in rooms that look alike.
    pub style: &'a mut Random,
    /// Different in every room.
    pub unique: &'a mut Random,
    pub wood: Paint,
    pub dark: Paint,
    pub white: Paint,
    lacquer: Paint,
    steel: Paint,
}

impl<'a> Maker<'a> {
    pub fn new(builder: &'a mut Builder, style: &'a mut Random, unique: &'a mut Random) -> Self {
        let wood = builder.finish(Finish::Veneer, Vec3A::new(0.85, 0.62, 0.4) * style.random_range(0.5..1.05));
        let lacquer = builder.finish(Finish::Plaster, muted(style).lerp(Vec3A::ONE, 0.25));
        let [dark, white, steel] = [0.13, 0.92, 0.66].map(|level| builder.plain([level; 3]));
        Self { builder, style, unique, wood, dark, white, lacquer, steel }
    }

    pub fn place(&mut self, piece: &Piece, placement: Affine3A) {
        (self.builder.placement, self.builder.texture_offset) =
            (placement, Vec2::new(self.style.random(), self.style.random()));
        (piece.build)(self, piece.size);
        self.builder.close_object(piece.movable);
    }

    pub fn cuboid(&mut self, from: [f32; 3], to: [f32; 3], paint: Paint) {
        self.builder.cuboid(from, to, paint);
    }

    fn cloth(&mut self) -> Paint {
        self.builder.finish(Finish::Speckle, muted(self.style) * 1.1)
    }

    /// A carcass between two heights, with a grid of doors or drawers and their handles.
    fn cabinet(&mut self, [width, depth]: [f32; 2], [bottom, top]: [f32; 2], [columns, rows]: [u8; 2], paint: Paint) {
        self.cuboid([0.0, 0.0, bottom], [width, depth - 0.05, top], paint);
        self.cuboid([0.01, 0.0, bottom + 0.01], [width - 0.01, depth - 0.045, top - 0.01], self.dark);
        let (across, up) = (width / f32::from(columns), (top - bottom) / f32::from(rows));
        for (x, z) in (0..columns * rows)
            .map(|index| (f32::from(index % columns) * across, bottom + f32::from(index / columns) * up))
        {
            self.cuboid(
                [x + 0.006, depth - 0.045, z + 0.006],
                [x + across - 0.006, depth - 0.025, z + up - 0.006],
                paint,
            );
            let (handle_x, handle_z) = (x + across / 2.0, z + (up - 0.08).min(1.0 - z).max(0.08));
            self.cuboid(
                [handle_x - 0.07, depth - 0.025, handle_z - 0.01],
                [handle_x + 0.07, depth, handle_z + 0.01],
                self.dark,
            );
        }
    }

    fn table(&mut self, [x, y]: [f32; 2], [width, depth, height]: [f32; 3]) {
        self.cuboid([x, y, height - 0.04], [x + width, y + depth, height], self.wood);
        for (x, y) in
            [0.02, width - 0.06].into_iter().flat_map(|right| [0.02, depth - 0.06].map(|front| (x + right, y + front)))
        {
            self.cuboid([x, y, 0.0], [x + 0.04, y + 0.04, height - 0.04], self.wood);
        }
    }

    /// Base units under a worktop, with tiles behind.
    fn worktop(&mut self, [width, depth, _]: [f32; 3], fronts: [u8; 2]) {
        let (stone, tiles) = (
            self.builder.finish(Finish::Speckle, [0.4, 0.39, 0.38]),
            self.builder.finish(Finish::Bricks, [1.0, 1.0, 0.97]),
        );
        self.cuboid([0.01, 0.0, 0.0], [width - 0.01, depth - 0.1, 0.1], self.dark);
        self.cabinet([width, depth], [0.1, 0.86], fronts, self.lacquer);
        self.cuboid([0.0, 0.0, 0.86], [width, depth, 0.9], stone);
        self.cuboid([0.0, 0.0, 0.9], [width, 0.01, 0.97], tiles);
    }

    /// Runs `build` in axes that are moved to a point and turned there.
    pub fn shifted(&mut self, to: [f32; 3], turn: f32, build: impl FnOnce(&mut Self)) {
        let outer = self.builder.placement;
        self.builder.placement = outer * Affine3A::from_translation(Vec3::from(to)) * Affine3A::from_rotation_z(turn);
        build(self);
        self.builder.placement = outer;
    }
}

const fn fixed(size: [f32; 3], build: fn(&mut Maker, [f32; 3])) -> Piece {
    Piece { size, movable: false, build }
}

const fn movable(size: [f32; 3], build: fn(&mut Maker, [f32; 3])) -> Piece {
    Piece { size, movable: true, build }
}

pub static COUNTER: Piece = fixed([1.6, 0.62, 2.2], |maker, size @ [width, _, height]| {
    let rows = maker.style.random_range(1..4);
    maker.worktop(size, [3, rows]);
    maker.cabinet([width, 0.36], [1.5, height], [4, 1], maker.lacquer);
    decor::small_things(maker, 0.0..width, 0.35, 0.9);
});

pub static SINK: Piece = fixed([1.2, 0.62, 0.98], |maker, size| {
    maker.worktop(size, [2, 1]);
    maker.cuboid([0.1, 0.1, 0.9], [0.7, 0.54, 0.915], maker.steel);
    maker.builder.cylinder([0.4, 0.08, 0.9], 0.28, [0.015; 2], maker.steel);
    maker.cuboid([0.385, 0.07, 1.16], [0.415, 0.28, 1.19], maker.steel);
    decor::small_things(maker, 0.75..1.2, 0.35, 0.9);
});

pub static COOKER: Piece = fixed([0.6, 0.62, 2.2], |maker, _| {
    maker.cuboid([0.0; 3], [0.6, 0.58, 0.89], maker.steel);
    maker.cuboid([0.06, 0.58, 0.22], [0.54, 0.59, 0.62], maker.dark);
    maker.cuboid([0.05, 0.58, 0.67], [0.55, 0.62, 0.69], maker.white);
    [0.08, 0.19, 0.37, 0.48]
        .into_iter()
        .for_each(|x| maker.cuboid([x, 0.58, 0.78], [x + 0.04, 0.61, 0.82], maker.dark));
    let enamel = maker.cloth();
    maker.builder.cylinder([0.2, 0.38, 0.89], 0.14, [0.11; 2], enamel);
    maker.cuboid([0.0, 0.0, 1.6], [0.6, 0.48, 1.68], maker.steel);
    maker.cuboid([0.18, 0.0, 1.68], [0.42, 0.26, 2.6], maker.steel);
});

pub static FRIDGE: Piece = fixed([0.7, 0.68, 1.85], |maker, [width, depth, height]| {
    maker.cabinet([width, depth], [0.03, height], [1, 2], maker.white);
    for note in 0..6u8 {
        let (x, z, paint) =
            (maker.style.random_range(0.04..0.5), 0.3 + 0.24 * f32::from(note), maker.builder.picture(32, maker.style));
        maker.cuboid([x, depth - 0.025, z], [x + 0.13, depth - 0.02, z + 0.16], paint);
    }
});

pub static SHELVES: Piece = fixed([0.9, 0.32, 1.9], |maker, [width, depth, height]| {
    maker.cuboid([0.02, 0.0, 0.0], [width - 0.02, 0.015, height], maker.wood);
    [0.0, width - 0.02].into_iter().for_each(|x| maker.cuboid([x, 0.0, 0.0], [x + 0.02, depth, height], maker.wood));
    for shelf in 0..6u8 {
        let z = 0.07 + f32::from(shelf) * 0.366;
        maker.cuboid([0.02, 0.015, z - 0.025], [width - 0.02, depth - 0.005, z], maker.wood);
        match maker.style.random_range(0..4) {
            _ if shelf == 5 => {}
            0 => decor::small_things(maker, 0.03..width - 0.03, 0.18, z),
            _ => decor::books(maker, 0.03..width - 0.03, z),
        }
    }
});

pub static SIDEBOARD: Piece = movable([1.1, 0.44, 0.8], |maker, [width, depth, height]| {
    let fronts = [maker.style.random_range(1..4), maker.style.random_range(2..5)];
    maker.cabinet([width, depth], [0.0, height], fronts, maker.lacquer);
    decor::small_things(maker, 0.0..width, 0.2, height);
});

pub static WARDROBE: Piece = fixed([1.3, 0.6, 2.05], |maker, [width, depth, height]| {
    maker.cabinet([width, depth], [0.0, 0.5], [2, 2], maker.wood);
    maker.cabinet([width, depth], [0.5, height], [3, 1], maker.wood);
});

pub static TELEVISION: Piece = fixed([1.3, 0.42, 1.3], |maker, [width, depth, _]| {
    maker.cabinet([width, depth], [0.0, 0.45], [3, 2], maker.wood);
    let screen = maker.builder.picture(128, maker.unique);
    maker.cuboid([0.55, 0.1, 0.45], [0.75, 0.2, 0.56], maker.dark);
    maker.cuboid([0.1, 0.14, 0.55], [1.2, 0.19, 1.2], maker.dark);
    maker.cuboid([0.13, 0.19, 0.58], [1.17, 0.193, 1.17], screen);
});

pub static SOFA: Piece = movable([1.9, 0.85, 0.85], |maker, [width, depth, height]| {
    let cloth = maker.cloth();
    maker.cuboid([0.05, 0.05, 0.0], [width - 0.05, depth - 0.08, 0.08], maker.dark);
    maker.cuboid([0.18, 0.0, 0.08], [width - 0.18, depth - 0.03, 0.28], cloth);
    [0.0, width - 0.18].into_iter().for_each(|x| maker.cuboid([x, 0.0, 0.08], [x + 0.18, depth, 0.6], cloth));
    for x in [0.19, 0.7, 1.21] {
        let cushion = maker.builder.picture(32, maker.style);
        maker.cuboid([x, 0.22, 0.29], [x + 0.495, depth, 0.44], cloth);
        maker.cuboid([x, 0.0, 0.28], [x + 0.495, 0.22, height], cloth);
        maker.cuboid([x + 0.09, 0.22, 0.44], [x + 0.41, 0.33, 0.74], cushion);
    }
});

pub static BED: Piece = movable([1.4, 2.0, 0.95], |maker, [width, depth, height]| {
    let quilt = maker.builder.picture(256, maker.style);
    maker.cuboid([0.0; 3], [width, 0.05, height], maker.wood);
    maker.cuboid([0.02, 0.05, 0.05], [width - 0.02, depth - 0.02, 0.3], maker.wood);
    maker.cuboid([0.04, 0.05, 0.3], [width - 0.04, 0.6, 0.48], maker.white);
    maker.cuboid([0.0, 0.6, 0.2], [width, depth, 0.52], quilt);
    [0.12, 0.76].into_iter().for_each(|x| maker.cuboid([x, 0.12, 0.48], [x + 0.52, 0.48, 0.6], maker.white));
});

pub static DESK: Piece = movable([1.4, 0.7, 0.98], |maker, [width, depth, _]| {
    maker.table([0.0; 2], [width, depth, 0.74]);
    maker.shifted([0.08, 0.05, 0.0], 0.0, |maker| maker.cabinet([0.42, 0.6], [0.0, 0.62], [1, 3], maker.white));
    maker.cuboid([0.85, 0.15, 0.74], [0.95, 0.22, 0.86], maker.steel);
    maker.cuboid([0.63, 0.22, 0.82], [1.17, 0.25, 1.15], maker.dark);
    decor::small_things(maker, 0.0..0.6, 0.35, 0.74);
});

pub static CHAIR: Piece = movable([0.44, 0.44, 0.9], |maker, [width, depth, height]| {
    let cloth = maker.cloth();
    maker.table([0.0; 2], [width, depth, 0.44]);
    maker.cuboid([0.02, 0.06, 0.44], [width - 0.02, depth - 0.01, 0.48], cloth);
    [0.02, width - 0.06].into_iter().for_each(|x| maker.cuboid([x, 0.02, 0.44], [x + 0.04, 0.06, height], maker.wood));
    [0.6, 0.78].into_iter().for_each(|z| maker.cuboid([0.06, 0.03, z], [width - 0.06, 0.05, z + 0.09], maker.wood));
});

pub static DINING_TABLE: Piece = movable([1.1, 1.2, 0.9], |maker, [width, depth, _]| {
    maker.table([0.0, 0.22], [width, depth - 0.44, 0.75]);
    maker.shifted([0.33, 0.0, 0.0], 0.0, |maker| (CHAIR.build)(maker, CHAIR.size));
    maker.shifted([0.77, depth, 0.0], std::f32::consts::PI, |maker| (CHAIR.build)(maker, CHAIR.size));
    decor::small_things(maker, 0.2..0.9, depth / 2.0, 0.75);
});

pub static LOW_TABLE: Piece = movable([0.8, 0.5, 0.42], |maker, size| {
    maker.table([0.0; 2], size);
    decor::small_things(maker, 0.1..0.7, 0.25, size[2]);
});

pub static CARTONS: Piece = movable([0.5, 0.45, 0.9], |maker, _| {
    for (level, half) in [(0.0, 0.19), (0.3, 0.16), (0.6, 0.12)] {
        let (print, turn) = (maker.builder.picture(64, maker.style), maker.style.random_range(-0.2..0.2));
        maker.shifted([0.25, 0.225, level], turn, |maker| maker.cuboid([-half, -half, 0.0], [half, half, 0.3], print));
    }
});

pub static PLANT: Piece = movable([0.45, 0.45, 0.98], |maker, _| decor::plant(maker, [0.225, 0.225]));
