//! From an image's vector to a room and a confidence, or "unknown".
//!
//! All that is chosen here (whitening, the machines' cost, the confidence's sharpness, what counts as unknown) is chosen on
//! stretches of frames that are held out in turn.

use crate::Album;
use crate::memory::{Likeness, Memory};
use crate::trials::{TRIALS, Trial, best, try_frames, try_memories};
use hereabouts_core::{ArrayError, Arrays, Classifier, Refusal, Verdict, stats, stretches};
use hereabouts_learn::dense::{Activation, Layer, Network};
use hereabouts_learn::{Sample, linear_svms};

const FOLDS: usize = 4;
/// Each room is cut into this many stretches for each fold.
const ROUNDS: usize = 3;
const COSTS: [f32; 4] = [0.1, 1.0, 10.0, 100.0];
/// Where both classifiers vote, a machine's margin counts as this many times the likeness of chance.
const MARGIN_WORTH: f32 = 2.0;
/// The share of rightly named held-out frames that may be lost to "unknown".
const LOST_SHARE: f64 = 0.05;

/// What makes an image unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Novelty {
    /// It is less like any room than held-out frames are like their own.
    Unlike,
    /// It is not far enough above chance for any room. This suits a descriptor with many independent values. The bar
    /// is lowered for a set of photos so sparse that they do not reach it among themselves.
    WithinChance {
        /// The least familiarity of a known place, by the nearest images alone.
        by_likeness: f32,
        /// The same with the machines' margins.
        with_margins: f32,
    },
}

/// A classifier, calibrated.
pub struct Judge {
    memory: Memory,
    classifier: Classifier,
    linear: Network,
    /// Multiplies the scores before the softmax.
    sharpness: f32,
    /// The least likeness and the least familiarity of a known place.
    least: [f32; 2],
}

impl Judge {
    /// Trains on each frame's vector.
    pub fn fit(album: &Album, vectors: &[Vec<f32>], classifier: Classifier, novelty: Novelty) -> Self {
        let (rooms, fold_of) = (album.lesson.rooms, stretches::folds_by_room(&album.rooms, FOLDS, ROUNDS));
        let (memory, trials) = try_memories(album, vectors, &fold_of, novelty != Novelty::Unlike);
        let mut judge = Self::new(memory, classifier, Network::default());
        // For each cost, each trial's margins.
        let mut margins = vec![vec![Vec::new(); trials.len()]; COSTS.len()];
        let samples = |without: usize| -> Vec<Sample> {
            (0..vectors.len())
                .filter(|&frame| fold_of[frame] != without)
                .map(|frame| (&vectors[frame][..], album.rooms[frame]))
                .collect()
        };
        let folds = if classifier == Classifier::Knn { 0 } else { FOLDS };
        album.lesson.progress.begin("Training the classifier", folds);
        for fold in 0..folds {
            for (layer, margins) in linear_svms(&samples(fold), rooms, &COSTS).iter().zip(&mut margins) {
                let held = trials.iter().zip(margins).filter(|(trial, _)| fold_of[trial.frame] == fold);
                held.for_each(|(trial, margins)| *margins = layer.apply(&vectors[trial.frame]));
            }
            album.lesson.progress.step();
        }
        let outcomes = |cost: usize| {
            Vec::from_iter(
                trials
                    .iter()
                    .zip(&margins[cost])
                    .map(|(trial, margins)| (judge.scores(&trial.likeness, margins), album.rooms[trial.frame])),
            )
        };
        // Among equals the lowest cost, which has the widest margin.
        let cost = (0..COSTS.len())
            .rev()
            .max_by_key(|&cost| outcomes(cost).iter().filter(|(scores, room)| best(scores) == *room).count());
        let cost = cost.unwrap_or(0);
        let outcomes = outcomes(cost);
        if folds > 0 {
            judge.linear.0.extend(linear_svms(&samples(FOLDS), rooms, &COSTS[..=cost]).pop());
        }
        judge.calibrated(album, vectors, &trials, &outcomes, novelty)
    }

    /// Takes a linear layer that is already trained, on the frames that are not `held`.
    pub fn with_layer(album: &Album, vectors: &[Vec<f32>], weights: Vec<f32>, biases: Vec<f32>, held: &[bool]) -> Self {
        let linear = Network(vec![Layer { weights, biases, activation: Activation::Linear }]);
        let judge = Self::new(Memory::new(album, vectors, false), Classifier::Svm, linear);
        let trials =
            try_frames(&judge.memory, vectors, (0..held.len()).filter(|&frame| held[frame]), |_, other| !held[other]);
        let outcome = |trial: &Trial| (judge.linear.apply(vectors[trial.frame].clone()), album.rooms[trial.frame]);
        let outcomes = Vec::from_iter(trials.iter().map(outcome));
        judge.calibrated(album, vectors, &trials, &outcomes, Novelty::Unlike)
    }

    fn new(memory: Memory, classifier: Classifier, linear: Network) -> Self {
        Self { memory, classifier, linear, sharpness: 1.0, least: [-1.0, 0.0] }
    }

    /// `outcomes` holds each trial's scores and its true room.
    fn calibrated(
        mut self,
        album: &Album,
        vectors: &[Vec<f32>],
        trials: &[Trial],
        outcomes: &[(Vec<f32>, usize)],
        novelty: Novelty,
    ) -> Self {
        // The Brier score of the named room's confidence. One more imagined miss keeps a perfect trial from certainty.
        let surprise = |sharpness: &f32| {
            let each = outcomes
                .iter()
                .map(|(scores, room)| (softmax(scores, *sharpness)[best(scores)], f64::from(best(scores) == *room)));
            let doubt = 1.0 - (outcomes.len() as f64 + 2.0).recip();
            each.map(|(confidence, right)| (confidence - right * doubt).powi(2)).sum::<f64>()
        };
        let choices =
            (-24..40).map(|step| (step as f32 / 4.0).exp2()).map(|sharpness| (surprise(&sharpness), sharpness));
        self.sharpness = choices
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|_| !trials.is_empty())
            .map_or(1.0, |(_, sharpness)| sharpness);
        let lowest =
            |values: Vec<f32>| stats::quantile(values.into_iter().map(f64::from), LOST_SHARE).unwrap_or(0.0) as f32;
        match novelty {
            _ if album.lesson.settings.never_unknown == Some(true) => {}
            Novelty::Unlike => {
                let right = trials.iter().zip(outcomes).filter(|(_, (scores, room))| best(scores) == *room);
                self.least[0] = lowest(right.map(|(trial, _)| trial.likeness.best()).collect());
            }
            Novelty::WithinChance { by_likeness, with_margins } => {
                let among = try_frames(&self.memory, vectors, stats::spread(vectors.len(), TRIALS / 4), |a, b| a != b);
                let reached =
                    lowest(among.iter().map(|trial| familiarity(&trial.likeness, &[])).collect()) / by_likeness;
                let bar = if self.classifier == Classifier::Knn { by_likeness } else { with_margins };
                self.least[1] = bar * reached.min(1.0);
            }
        }
        self
    }

    fn scores(&self, likeness: &Likeness, margins: &[f32]) -> Vec<f32> {
        match self.classifier {
            Classifier::Svm => margins.into(),
            Classifier::Knn => likeness.rooms.clone(),
            Classifier::Both => votes(likeness, margins).collect(),
        }
    }

    pub(crate) fn verdict(&self, vector: &[f32]) -> Verdict {
        let (likeness, refuse) = (self.memory.likeness(vector, |_| true), |refusal| Verdict {
            candidates: Err(refusal),
            room_scores: Vec::new(),
        });
        if vector.iter().all(|&value| value == 0.0) && self.least != [-1.0, 0.0] {
            return refuse(Refusal::Featureless);
        }
        let margins = if self.linear.0.is_empty() { Vec::new() } else { self.linear.apply(vector.into()) };
        if likeness.best() < self.least[0] || familiarity(&likeness, &margins) < self.least[1] {
            return refuse(Refusal::Unknown);
        }
        let scores = self.scores(&likeness, &margins);
        Verdict { candidates: Err(Refusal::RoomOnly), room_scores: softmax(&scores, self.sharpness) }
    }

    pub(crate) fn views(&self) -> usize {
        self.memory.views()
    }

    pub(crate) fn save(&self, arrays: &mut Arrays) {
        self.memory.save(arrays);
        self.linear.save("linear", arrays);
        arrays.put_choice("classifier", self.classifier);
        arrays.put("calibration", 3, &[self.sharpness, self.least[0], self.least[1]]);
    }

    pub(crate) fn load(arrays: &Arrays, width: usize, rooms: usize) -> Result<Self, ArrayError> {
        let (classifier, [sharpness, likeness, familiarity]) =
            (arrays.choice("classifier")?, arrays.row("calibration")?);
        let linear = if classifier == Classifier::Knn {
            Network::default()
        } else {
            Network::load("linear", arrays, width, rooms)?
        };
        Ok(Self {
            memory: Memory::load(arrays, width, rooms)?,
            classifier,
            linear,
            sharpness,
            least: [likeness, familiarity],
        })
    }
}

/// Each room's likeness in units of chance, plus its margin's lead over the mean one where there are margins. Dim light
/// lowers likeness and chance alike, so these hold where likeness itself does not.
fn votes<'a>(likeness: &'a Likeness, margins: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
    let mean = margins.iter().sum::<f32>() / margins.len() as f32;
    let vote = move |(room, alike): (usize, &f32)| {
        alike / likeness.chance + margins.get(room).map_or(0.0, |margin| MARGIN_WORTH * (margin - mean))
    };
    likeness.rooms.iter().enumerate().map(vote)
}

fn familiarity(likeness: &Likeness, margins: &[f32]) -> f32 {
    votes(likeness, margins).fold(0.0, f32::max)
}

fn softmax(scores: &[f32], sharpness: f32) -> Vec<f64> {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights = Vec::from_iter(scores.iter().map(|score| f64::from(sharpness * (score - top)).exp()));
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}
