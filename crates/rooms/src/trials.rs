//! Tries taught frames against the memory of the others.

use crate::Album;
use crate::memory::{Likeness, Memory};
use hereabouts_core::stats;
use rayon::prelude::*;

/// Held-out frames that are tried, at most.
pub const TRIALS: usize = 2000;
/// Whitening must save this share of their misses, since it makes an untaught place a little harder to notice.
const WHITENING_GAIN: f64 = 0.05;

/// A held-out frame, and how it compares with the frames that were not held out with it.
pub struct Trial {
    pub frame: usize,
    pub likeness: Likeness,
}

/// The plain or the whitened memory, whichever names held-out frames better, with its trials.
pub fn try_memories(album: &Album, vectors: &[Vec<f32>], fold_of: &[usize], may_whiten: bool) -> (Memory, Vec<Trial>) {
    let tried = |whitens: bool| {
        let (memory, frames) = (Memory::new(album, vectors, whitens), stats::spread(vectors.len(), TRIALS));
        let trials = try_frames(&memory, vectors, frames, |a, b| fold_of[a] != fold_of[b]);
        (memory, trials)
    };
    let misses = |trials: &[Trial]| {
        trials.iter().filter(|trial| best(&trial.likeness.rooms) != album.rooms[trial.frame]).count() as f64
    };
    let plain = tried(false);
    let whitened = may_whiten.then(|| tried(true));
    whitened.filter(|whitened| misses(&whitened.1) < (1.0 - WHITENING_GAIN) * misses(&plain.1)).unwrap_or(plain)
}

/// Compares each of `frames` with those that `may_see` allows it.
pub fn try_frames(
    memory: &Memory,
    vectors: &[Vec<f32>],
    frames: impl Iterator<Item = usize>,
    may_see: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Trial> {
    let trial =
        |frame: usize| Trial { frame, likeness: memory.likeness(&vectors[frame], |other| may_see(frame, other)) };
    Vec::from_iter(frames).into_par_iter().map(trial).collect()
}

/// The room with the highest score.
pub fn best(scores: &[f32]) -> usize {
    (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
}
