//! The options that choose a method and tune it.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hereabouts::{Backbone, Choice, Classifier, Corruption, Device, Recipe, Settings, TeachOptions, VggLayer};
use std::path::PathBuf;

const TRAINING: &str = "Methods with a network";
const AUTOENCODER: &str = "Autoencoder methods";
const ROOMS: &str = "Room methods";

#[derive(Args)]
pub struct MethodArgs {
    /// How to learn the site [default: landmarks, or vlad for runs without poses]
    #[arg(long, value_parser = PossibleValuesParser::new(hereabouts::method_names()))]
    method: Option<String>,
    /// Starts every random choice
    #[arg(long, default_value_t = TeachOptions::default().seed)]
    seed: u64,
    /// Whose architecture, losses and optimiser to use [default: best]
    #[arg(long, value_parser = choice::<Recipe>(), help_heading = TRAINING)]
    recipe: Option<Recipe>,
    /// Where to train [default: auto]
    #[arg(long, value_parser = choice::<Device>(), help_heading = TRAINING)]
    device: Option<Device>,
    /// Passes over the frames by the pose head, or in fine-tuning [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = TRAINING)]
    epochs: Option<usize>,
    /// The learning rate of those passes [default: the recipe's]
    #[arg(long, value_name = "RATE", help_heading = TRAINING)]
    learning_rate: Option<f32>,
    /// The autoencoder's layers, from 1 to 3 [default: 1]
    #[arg(long, value_name = "N", help_heading = AUTOENCODER)]
    layers: Option<usize>,
    /// The units in each layer [default: 256 for grey, else 750]
    #[arg(long, value_name = "N", help_heading = AUTOENCODER)]
    units: Option<usize>,
    /// Passes over all images by each layer [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = AUTOENCODER)]
    pretrain_epochs: Option<usize>,
    /// How the autoencoder's input is spoilt [default: masking]
    #[arg(long, value_parser = choice::<Corruption>(), help_heading = AUTOENCODER)]
    corruption: Option<Corruption>,
    /// Finally train the encoder with the head [default: true, but false in the paper's recipe]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", help_heading = AUTOENCODER)]
    end_to_end: Option<bool>,
    /// Give da-hsv-sift its keypoints' positions too
    #[arg(long, help_heading = AUTOENCODER)]
    keypoint_positions: bool,
    /// What turns a descriptor into a room [default: the method's]
    #[arg(long, value_parser = choice::<Classifier>(), help_heading = ROOMS)]
    classifier: Option<Classifier>,
    /// Name the likeliest room even for a place that was never taught
    #[arg(long, help_heading = ROOMS)]
    never_unknown: bool,
    /// The pretrained network [default: mobilenetv3-small]
    #[arg(long, value_parser = choice::<Backbone>(), help_heading = ROOMS)]
    backbone: Option<Backbone>,
    /// Its weights [default: fetched once from Hugging Face]
    #[arg(long, value_name = "SAFETENSORS", help_heading = ROOMS)]
    pub weights: Option<PathBuf>,
    /// The layer of VGG-F that describes an image [default: fc6]
    #[arg(long, value_parser = choice::<VggLayer>(), help_heading = ROOMS)]
    vgg_layer: Option<VggLayer>,
    /// Fine-tune on images turned by up to 10 degrees and shifted by up to 20 pixels
    #[arg(long, help_heading = ROOMS)]
    augment: bool,
}

impl MethodArgs {
    pub fn options(&self) -> TeachOptions {
        TeachOptions { method: self.method.clone(), settings: self.settings(), checkpoints: None, seed: self.seed }
    }

    fn settings(&self) -> Settings {
        Settings {
            recipe: self.recipe,
            device: self.device,
            epochs: self.epochs,
            learning_rate: self.learning_rate,
            layers: self.layers,
            units: self.units,
            pretrain_epochs: self.pretrain_epochs,
            corruption: self.corruption,
            end_to_end: self.end_to_end,
            keypoint_positions: self.keypoint_positions.then_some(true),
            classifier: self.classifier,
            never_unknown: self.never_unknown.then_some(true),
            backbone: self.backbone,
            weights: self.weights.clone(),
            vgg_layer: self.vgg_layer,
            augment: self.augment.then_some(true),
        }
    }
}

pub fn choice<T: Choice + Default>() -> impl TypedValueParser<Value = T> {
    let value_of =
        |name: String| T::ALL.iter().find(|choice| choice.0 == name).map(|choice| choice.1).unwrap_or_default();
    PossibleValuesParser::new(T::ALL.iter().map(|choice| choice.0)).map(value_of)
}
