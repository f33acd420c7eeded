//! The two recipes, and the user's changes to them.

use crate::{Feature, Regression};
use hereabouts_core::{Corruption, Recipe, Settings, TeachError};
use hereabouts_learn::dense::{Activation, Loss, Optimiser};
use std::ops::RangeInclusive;

/// How long a stage runs.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    Epochs(usize),
    /// Epochs enough to show about so many rows, so that a small run is trained as well as a large one.
    Rows {
        rows: usize,
        least_epochs: usize,
        most_epochs: usize,
    },
}

/// One stage of training.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub optimiser: Optimiser,
    pub rate: f32,
    /// Whether the rate falls to zero along a cosine.
    pub anneals: bool,
    pub batch: usize,
    pub length: Length,
    /// Epochs between checks on the validation frames.
    pub check_every: usize,
    /// The share of its inputs that is masked.
    pub masking: f32,
}

/// Every choice that training makes.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) feature: Feature,
    pub(crate) layers: usize,
    pub(crate) units: usize,
    pub(crate) corruption: Corruption,
    pub(crate) pretraining: Schedule,
    pub(crate) hidden: (&'static [usize], Activation),
    pub(crate) loss: Loss,
    /// Whether the head's inputs are centred and scaled while it trains.
    pub(crate) standardises: bool,
    pub(crate) head: Schedule,
    pub(crate) end_to_end: Option<Schedule>,
    /// The rounds on frames that odometry places, and on the held-out ones.
    pub(crate) widening: Option<Schedule>,
    pub(crate) seed: u64,
}

/// The paper names no batch size, so its rate is taken to be for each view, as the tools that it used take it.
const PAPER: Schedule = Schedule {
    optimiser: Optimiser::Sgd,
    rate: 0.001,
    anneals: false,
    batch: 32,
    length: Length::Epochs(10_000),
    check_every: 100,
    masking: 0.0,
};
const PAPER_PRETRAINING: Schedule = Schedule { batch: 128, length: Length::Epochs(40), check_every: 1, ..PAPER };

const BEST: Schedule = Schedule {
    optimiser: Optimiser::Adam,
    rate: 0.001,
    anneals: true,
    batch: 128,
    length: Length::Rows { rows: 1_000_000, least_epochs: 6, most_epochs: 400 },
    check_every: 5,
    masking: 0.0,
};
const BEST_PRETRAINING: Schedule =
    Schedule { length: Length::Rows { rows: 600_000, least_epochs: 2, most_epochs: 60 }, check_every: 1, ..BEST };
const BEST_END_TO_END: Schedule = Schedule { rate: 0.0003, masking: 0.1, ..BEST };

impl Plan {
    /// What stands for an image.
    pub fn feature(&self) -> Feature {
        self.feature
    }

    /// The recipe that `settings` names, with their changes.
    pub fn new(method: Regression, settings: &Settings, seed: u64) -> Result<Self, TeachError> {
        let paper = settings.recipe == Some(Recipe::Paper);
        let (mut pretraining, mut head, mut end_to_end) = if paper {
            (PAPER_PRETRAINING, PAPER, Schedule { length: Length::Epochs(200), check_every: 10, ..PAPER })
        } else {
            (BEST_PRETRAINING, BEST, BEST_END_TO_END)
        };
        if let Some(epochs) = within("pretrain-epochs", settings.pretrain_epochs, 1..=100_000)? {
            pretraining.length = Length::Epochs(epochs);
        }
        let epochs = within("epochs", settings.epochs, 1..=1_000_000)?;
        let rate = within("learning-rate", settings.learning_rate, 1e-9..=1e3)?;
        let rate_gain = rate.map_or(1.0, |rate| rate / head.rate);
        for schedule in [&mut head, &mut end_to_end] {
            schedule.length = epochs.map_or(schedule.length, Length::Epochs);
            schedule.rate *= rate_gain;
        }
        let whole = settings.end_to_end.unwrap_or(!paper);
        let usual_units = if method.feature == Feature::Grey { 256 } else { 750 };
        Ok(Self {
            feature: if settings.keypoint_positions == Some(true) { Feature::HsvSiftPlaced } else { method.feature },
            layers: if method.autoencoder { within("layers", settings.layers, 1..=3)?.unwrap_or(1) } else { 0 },
            units: within("units", settings.units, 1..=8192)?.unwrap_or(usual_units),
            corruption: settings.corruption.unwrap_or_default(),
            pretraining,
            hidden: if paper { (&[100], Activation::Sigmoid) } else { (&[512, 512], Activation::Swish) },
            loss: if paper { Loss::Matched } else { Loss::Absolute },
            standardises: !paper,
            head,
            end_to_end: (method.autoencoder && whole).then_some(end_to_end),
            widening: (whole && !paper).then_some(Schedule { check_every: 1, ..end_to_end }),
            seed,
        })
    }
}

impl Length {
    pub fn epochs(self, rows_an_epoch: usize) -> usize {
        match self {
            Self::Epochs(epochs) => epochs,
            Self::Rows { rows, least_epochs, most_epochs } => {
                (rows / rows_an_epoch.max(1)).clamp(least_epochs, most_epochs)
            }
        }
    }
}

fn within<T: PartialOrd + std::fmt::Display>(
    name: &'static str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Result<Option<T>, TeachError> {
    match value {
        Some(value) if !range.contains(&value) => Err(TeachError::Setting {
            name,
            fault: format!("is {value}, but must be from {} to {}", range.start(), range.end()),
        }),
        _ => Ok(value),
    }
}
