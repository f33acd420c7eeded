//! What there is to see and to drive around. Coordinates are the map's: metres, z up, with the floor at zero.

mod builder;
mod decor;
mod floor;
mod furnish;
mod furniture;
mod import;
mod layouts;
mod patterns;
mod rearrange;
mod shell;
mod staging;
mod texture;

use crate::SimError;
use crate::error::require;
pub use floor::Floor;
use glam::{Vec2, Vec3A};
use hereabouts_core::Outline;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
pub use texture::Texture;

/// Anticlockwise from its front.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3A; 3],
    /// Where each corner is in the material's texture, which repeats every unit.
    pub uvs: [Vec2; 3],
    pub material: u32,
}

impl Triangle {
    /// Along its normal, and twice as long as its area.
    pub fn cross(&self) -> Vec3A {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }
}

/// Colours are as displayed, from 0 to 1.
#[derive(Clone)]
pub struct Material {
    pub colour: Vec3A,
    /// Multiplies the colour.
    pub texture: Option<Arc<Texture>>,
    /// A lamp's shade: it shines while the lamps are on, and casts no shadow.
    pub glows: bool,
}

/// Triangles that stay together.
#[derive(Clone)]
pub struct Object {
    pub triangles: Range<usize>,
    pub movable: bool,
}

/// An opening that daylight comes through.
#[derive(Clone, Copy)]
pub struct Window {
    pub centre: Vec3A,
    pub inward: Vec3A,
    pub size: Vec2,
}

/// Rooms and what is in them. The same seed always gives the same world.
#[derive(Clone, Default)]
pub struct World {
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) materials: Vec<Material>,
    pub(crate) objects: Vec<Object>,
    pub(crate) lamps: Vec<Vec3A>,
    pub(crate) windows: Vec<Window>,
    pub(crate) outlines: Vec<Outline>,
    /// Whether every surface is the outside of a solid, so that no back can be seen.
    pub(crate) solid: bool,
}

impl World {
    /// The rooms of a building, unless the caller says otherwise.
    pub const BUILDING_ROOMS: usize = 16;

    /// A 5 x 7 m kitchen after Shantia et al. (2015): cupboards, appliances, small things, a window and one plain wall.
    pub fn kitchen(seed: u64) -> Self {
        layouts::build("kitchen", seed, &layouts::kitchen(seed))
    }

    /// A furnished flat of four rooms and a hall.
    pub fn flat(seed: u64) -> Self {
        layouts::build("flat", seed, &layouts::flat(seed))
    }

    /// Rooms along corridors. Every fourth is furnished and painted as an earlier one is.
    pub fn building(rooms: usize, seed: u64) -> Result<Self, SimError> {
        require("the number of rooms", rooms as f64, 1.0, 400.0)?;
        Ok(layouts::build("building", seed, &layouts::building(rooms, seed)))
    }

    /// A `.gltf` or `.glb` file's scene. Map x, y, z are its x, -z, y, lowered or raised to put the floor at zero.
    pub fn from_gltf(path: impl AsRef<Path>, seed: u64) -> Result<Self, SimError> {
        import::read(path.as_ref(), seed)
    }

    /// Takes these rooms in place of its own, for the frames' labels.
    pub fn with_outlines(self, outlines: Vec<Outline>) -> Self {
        Self { outlines, ..self }
    }

    /// The same world with its free-standing furniture shifted and turned.
    pub fn with_furniture_moved(mut self) -> Self {
        rearrange::move_furniture(&mut self);
        self
    }
}

/// The least and the greatest corner of the box around some triangles.
pub fn bounds(triangles: &[Triangle]) -> [Vec3A; 2] {
    let corners = triangles.iter().flat_map(|triangle| triangle.corners);
    [corners.clone().reduce(Vec3A::min), corners.reduce(Vec3A::max)].map(Option::unwrap_or_default)
}
