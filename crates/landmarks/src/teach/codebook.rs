//! Learns from the site itself how to shorten descriptors.
//!
//! Teaching holds each descriptor as a *look*: its first 64 principal components, in bytes. Once tracks show which
//! looks belong together, a *code* keeps the 32 directions that best tell one landmark from another.
//! Both have an even half and an odd half (see [`Code`]), each learned on its own.

use super::bundle::Structure;
use super::views::View;
use hereabouts_core::{Random, stats};
use hereabouts_learn::{Components, Projection, principal_components};
use hereabouts_vision::{CODE_WIDTH, Code, DESCRIPTOR_WIDTH, Descriptor, byte_of, code_of, opposite_bin};

const LOOK_WIDTH: usize = 64;
const LOOK_HALF: usize = LOOK_WIDTH / 2;
const CODE_HALF: usize = CODE_WIDTH / 2;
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
    pub fn learn(descriptors: &[Descriptor], random: &mut Random) -> Self {
        let halves = [1.0, -1.0].map(|sign| {
            let part = |values: &Descriptor| {
                std::array::from_fn::<_, DESCRIPTOR_WIDTH, _>(|bin| {
                    (values[bin] + sign * values[opposite_bin(bin)]) / 2.0
                })
            };
            principal_components(descriptors.iter().flat_map(part).collect(), DESCRIPTOR_WIDTH, LOOK_HALF, random)
        });
        // Only the even half is centred: the odd one must stay free to change its sign.
        let weight = |input, axis: usize| LOOK_SCALE * halves[axis / LOOK_HALF].whitened(axis % LOOK_HALF, input, 0.0);
        Self { projection: Projection::centred(&halves[0].mean, weight) }
    }

    pub fn looks(&self, descriptors: &[Descriptor]) -> Vec<Look> {
        let mut projected = Vec::new();
        self.projection.apply(descriptors, &mut projected);
        projected.iter().map(|values| values.map(|value| byte_of(value.clamp(-127.0, 127.0)))).collect()
    }

    /// The way from descriptors straight to the directions of their codes.
    pub fn then(&self, codebook: &Codebook) -> Projection<DESCRIPTOR_WIDTH, CODE_WIDTH> {
        self.projection.then(codebook)
    }
}

/// A code from a look's strongest components. It serves between neighbouring frames, before any tracks exist.
#[inline]
pub fn plain_code(look: &Look) -> Code {
    let mut strongest = [0; CODE_WIDTH];
    strongest[..CODE_HALF].copy_from_slice(&look[..CODE_HALF]);
    strongest[CODE_HALF..].copy_from_slice(&look[LOOK_HALF..][..CODE_HALF]);
    code_of(&strongest.map(f32::from))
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
        sum.iter_mut()
            .zip(&views[seen.view()].looks[seen.keypoint()])
            .for_each(|(sum, &value)| *sum += i32::from(value));
    }
    sum.map(|sum| sum as f32 / track.len() as f32)
}

/// Discriminant analysis: shrinks the directions in which one landmark's looks vary, then keeps those in which
/// landmarks differ most.
pub fn learn(views: &[View], structure: &Structure, means: &[[f32; LOOK_WIDTH]], random: &mut Random) -> Codebook {
    let sample = stats::spread(means.len(), SAMPLE);
    let changes = sample.clone().flat_map(|landmark| {
        let track = &structure.tracks[landmark];
        let looks =
            stats::spread(track.len(), 4).map(|index| &views[track[index].view()].looks[track[index].keypoint()]);
        looks.map(move |look| std::array::from_fn(|index| f32::from(look[index]) - means[landmark][index]))
    });
    let (changes, means): (Vec<_>, Vec<_>) = (changes.collect(), sample.map(|landmark| means[landmark]).collect());
    let level: Projection<LOOK_WIDTH, LOOK_WIDTH> = by_halves(&changes, 1.0, random);
    let mut levelled = Vec::new();
    level.apply(&means, &mut levelled);
    level.then(&by_halves(&levelled, 0.0, random))
}

/// The projection of each half of the vectors onto its own principal axes.
fn by_halves<const OUT: usize>(
    vectors: &[[f32; LOOK_WIDTH]],
    whitening: f32,
    random: &mut Random,
) -> Projection<LOOK_WIDTH, OUT> {
    let halves: [Components; 2] = [0, LOOK_HALF].map(|first| {
        let values = vectors.iter().flat_map(|vector| &vector[first..first + LOOK_HALF]).copied();
        principal_components(values.collect(), LOOK_HALF, OUT / 2, random)
    });
    Projection::centred(&halves[0].mean, |input, axis| match axis / (OUT / 2) {
        half if half == input / LOOK_HALF => halves[half].whitened(axis % (OUT / 2), input % LOOK_HALF, whitening),
        _ => 0.0,
    })
}
