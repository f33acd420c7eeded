//! Learns from the site itself how to shorten descriptors.
//!
//! Teaching holds each descriptor as a *look*: its first 64 principal components, in bytes. Once tracks show which
//! looks belong together, a *code* keeps the 32 directions that best tell one landmark from another.

use super::bundle::Structure;
use super::views::View;
use hereabouts_core::{Random, stats};
use hereabouts_learn::{Projection, principal_components};
use hereabouts_vision::{CODE_WIDTH, Code, DESCRIPTOR_WIDTH, Descriptor, code_of};

const LOOK_WIDTH: usize = 64;
/// Components of a unit descriptor stay below about 0.7.
const LOOK_SCALE: f32 = 180.0;
/// Landmarks that the codes are learned from.
const SAMPLE: usize = 12_000;

pub type Look = [i8; LOOK_WIDTH];
pub type Codebook = Projection<LOOK_WIDTH, CODE_WIDTH>;

/// The way from descriptors to looks.
pub struct Basis {
    projection: Projection<DESCRIPTOR_WIDTH, LOOK_WIDTH>,
}

impl Basis {
    pub fn learn(descriptors: Vec<f32>, random: &mut Random) -> Self {
        let found = principal_components(descriptors, DESCRIPTOR_WIDTH, LOOK_WIDTH, random);
        Self { projection: Projection::centred(&found.mean, |input, axis| LOOK_SCALE * found.whitened(axis, input, 0.0)) }
    }

    pub fn looks(&self, descriptors: &[Descriptor]) -> Vec<Look> {
        let mut projected = Vec::new();
        self.projection.apply(descriptors, &mut projected);
        projected.iter().map(|values| values.map(|value| hereabouts_vision::byte_of(value.clamp(-127.0, 127.0)))).collect()
    }

    /// The way from descriptors straight to the directions of their codes.
    pub fn then(&self, codebook: &Codebook) -> Projection<DESCRIPTOR_WIDTH, CODE_WIDTH> {
        self.projection.then(codebook)
    }
}

/// A code from a look's strongest components. It serves between neighbouring frames, before any tracks exist.
pub fn plain_code(look: &Look) -> Code {
    code_of(&std::array::from_fn(|index| f32::from(look[index])))
}

pub fn codes(codebook: &Codebook, looks: &[[f32; LOOK_WIDTH]]) -> Vec<Code> {
    let mut directions = Vec::new();
    codebook.apply(looks, &mut directions);
    directions.iter().map(code_of).collect()
}

/// The mean look of a landmark.
pub fn mean_look(views: &[View], structure: &Structure, landmark: usize) -> [f32; LOOK_WIDTH] {
    let (track, mut sum) = (&structure.tracks[landmark], [0i32; LOOK_WIDTH]);
    for seen in track {
        sum.iter_mut().zip(&views[seen.view()].looks[seen.keypoint()]).for_each(|(sum, &value)| *sum += i32::from(value));
    }
    sum.map(|sum| sum as f32 / track.len() as f32)
}

/// Discriminant analysis: shrinks the directions in which one landmark's looks vary, then keeps those in which
/// landmarks differ most.
pub fn learn(views: &[View], structure: &Structure, random: &mut Random) -> Codebook {
    let (mut means, mut changes) = (Vec::new(), Vec::new());
    for landmark in stats::spread(structure.positions.len(), SAMPLE) {
        let (track, mean) = (&structure.tracks[landmark], mean_look(views, structure, landmark));
        for seen in stats::spread(track.len(), 4).map(|index| track[index]) {
            let look = &views[seen.view()].looks[seen.keypoint()];
            changes.extend(look.iter().zip(mean).map(|(&value, mean)| f32::from(value) - mean));
        }
        means.push(mean);
    }
    let within = principal_components(changes, LOOK_WIDTH, LOOK_WIDTH, random);
    let (a, b) = (crate::knob("LA", 1.0) as f32, crate::knob("LB", 0.0) as f32);
    let level = Projection::<LOOK_WIDTH, LOOK_WIDTH>::centred(&[], |input, axis| within.whitened(axis, input, a));
    let mut levelled = Vec::new();
    level.apply(&means, &mut levelled);
    let between = principal_components(levelled.into_flattened(), LOOK_WIDTH, CODE_WIDTH, random);
    level.then(&Projection::centred(&between.mean, |input, axis| between.whitened(axis, input, b)))
}
