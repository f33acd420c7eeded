//! The stacked denoising autoencoder (Vincent et al., 2010), trained one layer after another.

use crate::stage::{Stage, key_of};
use crate::{Examples, Plan, Workshop};
use hereabouts_core::{TeachError, seeded, stats};
use hereabouts_learn::dense::{Activation, Layer, Loss, Network, Noise};
use std::borrow::Cow;

/// The first layer's corruption, and what each further layer adds.
const CORRUPTION_STEP: f32 = 0.1;
const CHECKED_ROWS: usize = 256;

/// Both halves. Without layers, each passes its input on.
pub struct Autoencoder {
    /// From features to codes.
    pub encoder: Network,
    /// From codes back to features.
    pub decoder: Network,
    /// Stands for the examples and all training so far.
    pub(crate) key: u64,
}

/// Trains the plan's layers on every frame that is not held out, with or without a pose.
pub fn pretrain(examples: &Examples, plan: &Plan, workshop: &Workshop) -> Result<Autoencoder, TeachError> {
    let mut stack =
        Autoencoder { encoder: Network::default(), decoder: Network::default(), key: examples.fingerprint() };
    let (mut inputs, rows) = (Cow::Borrowed(&examples.features), examples.unheld());
    for depth in 1..=plan.layers {
        if let Some(below) = stack.encoder.0.last() {
            inputs = Cow::Owned(Network(vec![below.clone()]).apply_to(&inputs, inputs.rows()));
        }
        let seed = plan.seed.wrapping_add(depth as u64);
        let (sides, random) = ([(inputs.width, plan.units), (plan.units, inputs.width)], &mut seeded(seed));
        let start = Network(sides.map(|(from, to)| Layer::random(from, to, Activation::Sigmoid, random)).into());
        let checked =
            stats::spread(examples.validation.len(), CHECKED_ROWS).map(|index| examples.validation[index] as usize);
        let checked = inputs.select(checked);
        let squared_error = |network: &Network| {
            let misses = network.apply(checked.clone()).into_iter().zip(&checked).map(|(given, wanted)| given - wanted);
            misses.map(|miss| miss * miss).sum::<f32>() / checked.len() as f32
        };
        let stage = Stage {
            name: format!("Training autoencoder layer {depth}"),
            key: key_of((stack.key, plan.units)),
            seed,
            inputs: &inputs,
            targets: None,
            rows: &rows,
            noise: Noise { kind: plan.corruption, level: CORRUPTION_STEP * depth as f32 },
            loss: Loss::Matched,
            schedule: plan.pretraining,
            score: &squared_error,
            keeps_best: false,
        };
        let (Network(mut pair), key) = workshop.run(&stage, start)?;
        stack.decoder.0.splice(..0, pair.pop());
        stack.encoder.0.extend(pair);
        stack.key = key;
    }
    Ok(stack)
}
