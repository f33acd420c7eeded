//! Fine-tuning: a new softmax layer on a pretrained network, and the whole of it trained on the rooms.

use crate::network::{Network, Tensors, values_of};
use crate::pictures::{Framer, Jolt};
use burn::tensor::{Device, Tensor, TensorData, activation};
use hereabouts_core::{
    ArrayError, Arrays, Channels, Image, Lesson, Method, Model, Recipe, Run, Settings, Taught, TeachError,
};
use hereabouts_core::{Backbone, Classifier, VggLayer, seeded, stretches};
use hereabouts_rooms::{Album, Descriptor, Judge, RoomModel};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

const NAME: &str = "cnn-finetune";
const BATCH: usize = 10;
const MOMENTUM: f32 = 0.9;
const L2: f32 = 1e-4;
/// The new layer learns this many times as fast. The paper raises its rate, but does not say how far.
const NEW_LAYER_GAIN: f32 = 20.0;
/// With its statistics held still, a batch-normalised network is so steep in its first layers that it diverges unless
/// the gradient is cut to this length.
const MAX_GRADIENT: f32 = 1.0;
/// One stretch in so many is held out, to calibrate the confidence.
const HELD_OUT_EVERY: usize = 10;
const SOFTMAX: [&str; 2] = ["softmax.weight", "softmax.bias"];

/// The method.
pub struct FineTuning;

struct Schedule {
    rate: f32,
    epochs: usize,
    /// Whether it is the paper's: a steady rate, and the softmax layer as the classifier. Ours lets the rate fall
    /// along a cosine, and then uses the tuned network as `cnn` does.
    paper: bool,
    augments: bool,
}

impl Method for FineTuning {
    fn name(&self) -> &'static str {
        NAME
    }

    fn settings(&self) -> &'static [&'static str] {
        &["never-unknown", "backbone", "weights", "vgg-layer", "recipe", "device", "epochs", "learning-rate", "augment"]
    }

    fn gives_poses(&self) -> bool {
        false
    }

    fn check_run(&self, _: &Run) -> Result<(), TeachError> {
        Ok(())
    }

    fn teach(&self, lesson: &Lesson) -> Result<Taught, TeachError> {
        let (schedule, device) =
            (Schedule::new(lesson.settings)?, crate::device::open(lesson.settings.device.unwrap_or_default())?);
        let mut album = Album::new(lesson, NAME)?;
        // The paper keeps all of VGG-F but its last layer.
        let vgg = lesson.settings.backbone == Some(Backbone::VggF);
        let vgg_layer = lesson.settings.vgg_layer.or(vgg.then_some(VggLayer::Fc7));
        let mut network = Network::pretrained(&Settings { vgg_layer, ..lesson.settings.clone() })?;
        let is_held = |rooms: &[usize]| {
            Vec::from_iter(
                stretches::folds_by_room(rooms, HELD_OUT_EVERY, 2).into_iter().map(|fold| fold == HELD_OUT_EVERY / 2),
            )
        };
        let held = is_held(&album.rooms);
        let trained = Vec::from_iter((0..held.len()).filter(|&frame| !(held[frame] && schedule.paper)));

        let mut tensors = train(&network, &album, trained, &schedule, &device)?;
        let [weights, biases] = SOFTMAX.map(|name| tensors.remove(name).map(values_of).unwrap_or_default());
        network = Network::new(
            network.backbone,
            network.layer,
            tensors.into_iter().map(|(name, tensor)| (name, values_of(tensor))).collect(),
        );
        network.raw = schedule.paper;
        let descriptor = crate::descriptor(network, &album);
        let vectors = album.describe(&descriptor)?;
        let judge = match schedule.paper {
            true => Judge::with_layer(&album, &vectors, weights, biases, &is_held(&album.rooms)),
            false => Judge::fit(&album, &vectors, Classifier::Both, descriptor.novelty()),
        };
        Ok(Taught { model: Arc::new(RoomModel { descriptor, judge }), runs: album.findings, trials: Vec::new() })
    }

    fn load(&self, arrays: &Arrays, rooms: usize) -> Result<Arc<dyn Model>, ArrayError> {
        crate::CNN.load(arrays, rooms)
    }
}

impl Schedule {
    fn new(settings: &Settings) -> Result<Self, TeachError> {
        let paper = settings.recipe == Some(Recipe::Paper);
        let (rate, epochs) =
            (settings.learning_rate.unwrap_or(if paper { 1e-4 } else { 3e-4 }), settings.epochs.unwrap_or(4));
        for (name, fits) in
            [("learning-rate", rate > 0.0 && rate.is_finite()), ("epochs", (1..=100_000).contains(&epochs))]
        {
            fits.then_some(())
                .ok_or_else(|| TeachError::Setting { name, fault: "must be above 0, and within reason".into() })?;
        }
        Ok(Self { rate, epochs, paper, augments: settings.augment.unwrap_or(!paper) })
    }
}

/// Stochastic gradient descent with momentum. Returns every array, the softmax layer's among them.
fn train(
    network: &Network,
    album: &Album,
    mut frames: Vec<usize>,
    schedule: &Schedule,
    device: &Device,
) -> Result<Tensors, TeachError> {
    let (lesson, width, random) = (album.lesson, network.width(), &mut seeded(album.lesson.seed));
    let (mut tensors, mut velocities) = (network.tensors(device), BTreeMap::<String, Tensor<1>>::new());
    tensors.extend(
        SOFTMAX
            .into_iter()
            .zip([width * lesson.rooms, lesson.rooms])
            .map(|(name, count)| (name.into(), Tensor::zeros([count], device))),
    );
    let (steps, mut step) = (schedule.epochs * frames.len().div_ceil(BATCH), 0);
    lesson.progress.begin("Fine-tuning", steps);
    for epoch in 1..=schedule.epochs {
        frames.shuffle(random);
        for batch in frames.chunks(BATCH) {
            let fall = if schedule.paper {
                1.0
            } else {
                0.5 + 0.5 * (std::f32::consts::PI * step as f32 / steps as f32).cos()
            };
            step += 1;
            lesson.progress.step();
            let (pictures, rooms) = read(album, batch, schedule.augments.then(|| random.random()));
            if rooms.is_empty() {
                continue;
            }
            let (loss, gradients) = gradients(network, &tensors, pictures, &rooms, lesson.rooms, device);
            if !loss.is_finite() {
                return Err(TeachError::Diverged { stage: "Fine-tuning".into(), epoch });
            }
            let share =
                if network.backbone == Backbone::VggF { 1.0 } else { (MAX_GRADIENT / length(&gradients)).min(1.0) };
            for (name, gradient) in gradients {
                let (gain, share) = if SOFTMAX.contains(&name.as_str()) { (NEW_LAYER_GAIN, 1.0) } else { (1.0, share) };
                let (rate, pull) = (schedule.rate * fall * gain, gradient * share + tensors[&name].clone() * L2);
                let velocity = velocities.remove(&name).map_or(pull.clone(), |velocity| velocity * MOMENTUM + pull);
                tensors.entry(name.clone()).and_modify(|values| *values = values.clone() - velocity.clone() * rate);
                velocities.insert(name, velocity);
            }
        }
    }
    Ok(tensors)
}

/// The length of the pretrained layers' gradient.
fn length(gradients: &Tensors) -> f32 {
    let pretrained = gradients.iter().filter(|(name, _)| !SOFTMAX.contains(&name.as_str()));
    Tensor::cat(pretrained.map(|(_, gradient)| gradient.clone().square().sum()).collect(), 0).sum().sqrt().into_scalar()
}

/// The pictures and rooms of the frames that can be read, jolted if there is a seed for that.
fn read(album: &Album, frames: &[usize], seed: Option<u64>) -> (Vec<f32>, Vec<usize>) {
    let each = frames.par_iter().map_init(<(Image, Framer)>::default, |(image, framer), &frame| {
        album.read(frame, Channels::Rgb, image).ok()?;
        Some((
            framer.picture(image, seed.map(|seed| Jolt::random(&mut seeded(seed ^ frame as u64)))),
            album.rooms[frame],
        ))
    });
    let (pictures, rooms): (Vec<_>, _) = each.flatten().unzip();
    (pictures.concat(), rooms)
}

/// The mean cross-entropy, and its gradient for each array that is trained.
fn gradients(
    network: &Network,
    tensors: &Tensors,
    pictures: Vec<f32>,
    rooms: &[usize],
    classes: usize,
    device: &Device,
) -> (f32, Tensors) {
    let is_trained = |name: &str| name.ends_with(".weight") || name.ends_with(".bias");
    let track = |(name, tensor): (&String, &Tensor<1>)| {
        let tensor = Tensor::from_inner(tensor.clone());
        (name.clone(), if is_trained(name) { tensor.require_grad() } else { tensor })
    };
    let (tracked, device): (Tensors, _) = (tensors.iter().map(track).collect(), &device.clone().autodiff());
    let [weights, biases] = SOFTMAX.map(|name| tracked[name].clone());
    let features = network.forward(&network.fold(&tracked), pictures, device);
    let scores = features.matmul(weights.reshape([network.width(), classes])) + biases.reshape([1, classes]);
    let wanted = rooms.iter().flat_map(|&room| (0..classes).map(move |class| f32::from(class == room)));
    let wanted = Tensor::from_data(TensorData::new(wanted.collect(), [rooms.len(), classes]), device);
    let loss = (activation::log_softmax(scores, 1) * wanted).sum() / -(rooms.len() as f32);
    let mut found = loss.backward();
    let gradients =
        tracked.into_iter().filter_map(|(name, tensor)| Some((name, tensor.grad_remove(&mut found)?))).collect();
    (loss.into_scalar(), gradients)
}
