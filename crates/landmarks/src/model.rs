//! What teaching leaves: landmarks, the views that saw them, and the site's own way of describing things.

use crate::lists::Lists;
use crate::locate::Locator;
use hereabouts_core::{Answerer, Arrays, Channels, Lesson, Model, PoseKind, Taught, TeachError};
use hereabouts_learn::Projection;
use hereabouts_scenes::SceneIndex;
use hereabouts_vision::{CODE_WIDTH, Code, DESCRIPTOR_WIDTH};
use nalgebra::Vector3;
use std::sync::Arc;

/// Views are numbered in 16 bits.
pub const MAX_VIEWS: usize = u16::MAX as usize;

/// What a match loses in similarity by needing its contrast reversed, which is the rarer case.
pub const REVERSAL_PENALTY: f32 = 0.1;

/// Positions are in the *local* frame, the map frame moved to `origin`, so that `f32` holds them at any site.
#[derive(Clone)]
pub struct LandmarkMap {
    pub origin: Vector3<f64>,
    pub pose_kind: PoseKind,
    /// How well the map as a whole sits in the map frame: a deviation in metres, and one in radians.
    pub accuracy: [f64; 2],
    /// From a descriptor to the direction of its code.
    pub projection: Projection<DESCRIPTOR_WIDTH, CODE_WIDTH>,
    pub positions: Vec<[f32; 3]>,
    pub codes: Vec<Code>,
    pub views: Vec<TaughtView>,
    pub landmarks_of_view: Lists<u32>,
    pub scenes: SceneIndex,
    pub rooms: usize,
}

/// A taught frame's camera.
#[derive(Clone, Copy)]
pub struct TaughtView {
    pub centre: Vector3<f32>,
    /// The optical axis, as a unit vector.
    pub forward: Vector3<f32>,
    pub room: Option<usize>,
    /// The extension that added it, counting from 1, or 0 if the first teaching did.
    pub layer: u16,
}

impl Model for LandmarkMap {
    fn save(&self) -> Arrays {
        crate::storage::save(self)
    }

    fn answerer(self: Arc<Self>) -> Box<dyn Answerer> {
        Box::new(Locator::new(self))
    }

    fn channels(&self) -> Channels {
        Channels::Grey
    }

    fn counts(&self) -> Vec<(&'static str, usize)> {
        vec![("landmarks", self.positions.len()), ("views", self.views.len())]
    }

    fn extend(self: Arc<Self>, lesson: &Lesson) -> Option<Result<Taught, TeachError>> {
        Some(crate::teach::extend(&self, lesson))
    }

    fn points(&self) -> Option<Vec<[f64; 3]>> {
        Some(self.positions.iter().map(|&local| (self.origin + Vector3::from(local).cast()).into()).collect())
    }
}
