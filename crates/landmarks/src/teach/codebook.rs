//! Learns from the site itself how to shorten descriptors.
//!
//! Teaching holds each descriptor as a *look*: its first 64 principal components, in bytes. Once tracks show which
//! looks belong together, a *code* keeps the 32 directions that best tell one landmark from another.
//! Both have an even half and an odd half (see [`Code`]), each learned on its own.

use super::bundle::Structure;
use super::views::View;
use hereabouts_core::{Random, stats};
use hereabouts_learn::{Components, Projection, principal_components};
use hereabouts_scenes::{LOOK_HALF, LOOK_WIDTH};
use hereabouts_vision::{CODE_WIDTH, Code, code_of};

/// Landmarks that the codes are learned from.
const SAMPLE: usize = 12_000;

pub type Codebook = Projection<LOOK_WIDTH, CODE_WIDTH>;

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
