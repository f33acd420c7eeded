//! Scores a method on runs alone, by teaching from some of their frames and testing on the rest.

use crate::{Answer, Bound, Error, Evaluation, TeachOptions, evaluate, locate_run, teach};
use hereabouts_core::{Frame, Progress, Run, seeded, stretches};
use rand::seq::SliceRandom;
use std::collections::BTreeMap;

hereabouts_core::choices! {
    /// What is held out together.
    Split {
        /// Whole runs if there are several, else stretches.
        #[default]
        Auto = "auto",
        /// Each run in turn.
        Run = "run",
        /// Stretches of neighbouring frames, in five folds that each have some of every room.
        Stretch = "stretch",
        /// Single frames at random, in ten folds, as Wozniak et al. do. Neighbouring frames leak into the test.
        TenFold = "10-fold",
        /// Their other split, by frame too: a fifth is tested, and the classifier validates on a quarter of the rest.
        SixtyTwentyTwenty = "60-20-20",
    }
}

impl Split {
    /// How a score came about, in plain words.
    pub fn describe(self, runs: usize) -> &'static str {
        match self.resolved(runs) {
            Self::Auto | Self::Run => "each run held out in turn",
            Self::Stretch => "stretches held out in 5 folds",
            Self::TenFold => "10 folds by frame (neighbouring frames leak, so this flatters)",
            Self::SixtyTwentyTwenty => "a 60/20/20 split by frame (neighbouring frames leak, so this flatters)",
        }
    }

    /// Each frame's fold, through all the runs, and how many folds are tested.
    pub fn folds(self, runs: &[Run], seed: u64) -> (Vec<usize>, usize) {
        let frames = || runs.iter().flat_map(|run| &run.frames);
        let dealt = |folds: usize| {
            let mut fold_of = Vec::from_iter((0..frames().count()).map(|frame| frame % folds));
            fold_of.shuffle(&mut seeded(seed));
            fold_of
        };
        match self.resolved(runs.len()) {
            Self::Auto | Self::Run => {
                (runs.iter().zip(0..).flat_map(|(run, fold)| vec![fold; run.frames.len()]).collect(), runs.len())
            }
            Self::Stretch => {
                let mut numbers = BTreeMap::new();
                let rooms = Vec::from_iter(frames().map(|frame| {
                    let next = numbers.len();
                    *numbers.entry(&frame.room).or_insert(next)
                }));
                (stretches::folds_by_room(&rooms, 5, 2), 5)
            }
            Self::TenFold => (dealt(10), 10),
            Self::SixtyTwentyTwenty => (dealt(5), 1),
        }
    }

    fn resolved(self, runs: usize) -> Self {
        if self == Self::Auto && runs < 2 { Self::Stretch } else { self }
    }
}

/// Teaches once for each fold, and scores all the held-out frames together.
pub fn cross_validate(
    runs: &[Run],
    options: &TeachOptions,
    split: Split,
    wrong_beyond: Bound,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    let runs = &Vec::from_iter(runs.iter().map(|run| crate::synchronise(run, progress)));
    let (kind, (fold_of, folds)) = (runs.first().ok_or(Error::NoRuns)?.pose_kind, split.folds(runs, options.seed));
    let (mut frames, mut answers): (Vec<Frame>, Vec<Answer>) = Default::default();
    for fold in 0..folds {
        let part = |held: bool| {
            let mut rest = fold_of.iter();
            let parts = runs.iter().map(|run| {
                run.select((0..run.frames.len()).filter(|_| (rest.next() == Some(&fold)) == held).collect())
            });
            Vec::from_iter(parts.filter(|run| !run.frames.is_empty()))
        };
        let map = teach(&part(false), options, progress)?.map;
        for run in part(true) {
            answers.extend(locate_run(&map, &run, progress)?);
            frames.extend(run.frames);
        }
    }
    let name = format!(
        "{}, {}",
        runs.iter().map(|run| run.name.as_str()).collect::<Vec<_>>().join(" and "),
        split.describe(runs.len())
    );
    Ok(evaluate::score(name, kind, &frames, answers, wrong_beyond))
}
