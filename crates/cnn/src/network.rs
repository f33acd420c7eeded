//! A network with its weights, run by burn.

use crate::architecture::{self, Convolution, Engine, SIDE, Step};
use crate::pictures::Framer;
use crate::weights::{self, AVERAGE_IMAGE, Layout, Weights};
use burn::tensor::ops::{ConvOptions, MaxPoolOptions};
use burn::tensor::{Device, Tensor, TensorData, activation, module};
use hereabouts_core::{ArrayError, Arrays, Backbone, Channels, Settings, TeachError, VggLayer};
use hereabouts_rooms::{Describer, Descriptor, unit};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

const VERSION: u32 = 1;
const NORM_EPSILON: f32 = 1e-5;
/// ImageNet's mean and deviation of red, green and blue, in levels.
const MEAN: [f32; 3] = [0.485 * 255.0, 0.456 * 255.0, 0.406 * 255.0];
const DEVIATION: [f32; 3] = [0.229 * 255.0, 0.224 * 255.0, 0.225 * 255.0];

/// Every array as a flat tensor.
pub type Tensors = BTreeMap<String, Tensor<1>>;

/// A backbone, up to the features that describe an image.
pub struct Network {
    pub(crate) backbone: Backbone,
    pub(crate) layer: VggLayer,
    pub(crate) layout: Layout,
    pub(crate) weights: Weights,
    /// Whether its features keep their length, as a softmax layer that was trained on them needs.
    pub(crate) raw: bool,
    folded: HashMap<String, Filters>,
}

/// A convolution's weights and biases, with its batch normalisation folded in.
type Filters = (Tensor<4>, Tensor<1>);

impl Network {
    /// The backbone that the settings choose, with weights from their file or from Hugging Face.
    pub fn pretrained(settings: &Settings) -> Result<Self, TeachError> {
        let (backbone, layer) = (settings.backbone.unwrap_or_default(), settings.vgg_layer.unwrap_or_default());
        if settings.vgg_layer.is_some() && backbone != Backbone::VggF {
            return Err(TeachError::Setting { name: "vgg-layer", fault: "applies only to the vgg-f backbone".into() });
        }
        let path =
            settings.weights.clone().map_or_else(|| crate::fetch::cached(backbone), Ok).map_err(TeachError::Weights)?;
        let weights = std::fs::read(&path)
            .map_err(|cause| cause.to_string())
            .and_then(|bytes| Layout::of(backbone, layer).read(&bytes));
        Ok(Self::new(
            backbone,
            layer,
            weights.map_err(|cause| TeachError::Weights(format!("{}: {cause}", path.display())))?,
        ))
    }

    pub(crate) fn load(arrays: &Arrays) -> Result<Self, ArrayError> {
        arrays.check_descriptor_version(VERSION)?;
        let (backbone, layer) = (arrays.choice("backbone")?, arrays.choice("vgg_layer")?);
        Ok(Self {
            raw: arrays.row::<u8, 1>("raw")? == [1],
            ..Self::new(backbone, layer, Layout::of(backbone, layer).load(arrays)?)
        })
    }

    pub(crate) fn new(backbone: Backbone, layer: VggLayer, weights: Weights) -> Self {
        let mut network =
            Self { backbone, layer, layout: Layout::of(backbone, layer), weights, raw: false, folded: HashMap::new() };
        network.folded = network.fold(&network.tensors(&Device::flex()));
        network
    }

    /// The features of one picture: 224x224 levels from 0 to 255 for red, then green, then blue.
    pub fn features(&self, picture: &[[f32; SIDE * SIDE]; 3]) -> Vec<f32> {
        values_of(self.forward(&self.folded, picture.as_flattened().into(), &Device::flex()))
    }

    pub(crate) fn tensors(&self, device: &Device) -> Tensors {
        self.weights
            .iter()
            .map(|(name, values)| (name.clone(), Tensor::from_floats(values.as_slice(), device)))
            .collect()
    }

    /// Batch normalisation keeps its pretrained statistics, in training too: a batch of ten is too small to give any.
    pub(crate) fn fold(&self, tensors: &Tensors) -> HashMap<String, Filters> {
        let filters = |Convolution { name, norm, outputs, .. }: &Convolution| {
            let part = |layer: &str, part: &str| tensors[&format!("{layer}.{part}")].clone();
            let shape: [usize; 4] = std::array::from_fn(|axis| self.layout.shapes[&format!("{name}.weight")][axis]);
            let weights = part(name, "weight").reshape(shape);
            let Some(norm) = norm else { return (weights, part(name, "bias")) };
            let gains = part(norm, "weight") / (part(norm, "running_var") + NORM_EPSILON).sqrt();
            (
                weights * gains.clone().reshape([*outputs, 1, 1, 1]),
                part(norm, "bias") - part(norm, "running_mean") * gains,
            )
        };
        self.layout.convolutions.iter().map(|convolution| (convolution.name.clone(), filters(convolution))).collect()
    }

    /// A row of features for each picture.
    pub(crate) fn forward(&self, folded: &HashMap<String, Filters>, pictures: Vec<f32>, device: &Device) -> Tensor<2> {
        let (engine, images) = (&mut Burn { folded, weights: &self.weights }, self.inputs(pictures, device));
        let [count, ..] = images.dims();
        architecture::features(engine, self.backbone, self.layer, images).reshape([count, self.layout.width])
    }

    /// One picture's local features, one after another.
    pub(crate) fn local_features(&self, picture: Vec<f32>) -> Vec<f32> {
        let engine = &mut Burn { folded: &self.folded, weights: &self.weights };
        let local =
            architecture::local_features(engine, self.backbone, self.layer, self.inputs(picture, &Device::flex()));
        let [_, channels, height, width] = local.dims();
        values_of(local.reshape([channels, height * width]).transpose())
    }

    fn inputs(&self, mut pictures: Vec<f32>, device: &Device) -> Tensor<4> {
        for (index, plane) in pictures.chunks_exact_mut(SIDE * SIDE).enumerate() {
            match self.weights.get(AVERAGE_IMAGE) {
                Some(average) => {
                    plane.iter_mut().zip(&average[index % 3 * SIDE * SIDE..]).for_each(|(level, mean)| *level -= mean)
                }
                None => plane.iter_mut().for_each(|level| *level = (*level - MEAN[index % 3]) / DEVIATION[index % 3]),
            }
        }
        let count = pictures.len() / (3 * SIDE * SIDE);
        Tensor::from_data(TensorData::new(pictures, [count, 3, SIDE, SIDE]), device)
    }
}

pub fn values_of<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    // Every tensor here holds `f32`.
    tensor.into_data().try_into_vec().unwrap_or_default()
}

impl Descriptor for Network {
    fn width(&self) -> usize {
        self.layout.width
    }

    fn channels(&self) -> Channels {
        Channels::Rgb
    }

    fn describer(self: Arc<Self>) -> Describer {
        let mut framer = Framer::default();
        Box::new(move |image| {
            let features = values_of(self.forward(&self.folded, framer.picture(image, None), &Device::flex()));
            if self.raw { features } else { unit(features) }
        })
    }

    fn save(&self, arrays: &mut Arrays) {
        arrays.put_descriptor_version(VERSION);
        arrays.put_choice("backbone", self.backbone);
        arrays.put_choice("vgg_layer", self.layer);
        arrays.put("raw", 1, &[u8::from(self.raw)]);
        weights::save(&self.weights, arrays);
    }
}

struct Burn<'a> {
    folded: &'a HashMap<String, Filters>,
    weights: &'a Weights,
}

impl Engine for Burn<'_> {
    type Value = Tensor<4>;

    fn convolve(&mut self, input: Tensor<4>, convolution: Convolution) -> Tensor<4> {
        let Convolution { name, outputs, side, stride, padding, depthwise, .. } = convolution;
        let ((weights, biases), [count, channels, height, width]) = (self.folded[&name].clone(), input.dims());
        // As matrix products these take a fraction of the time, above all backwards.
        if (side, side, padding) == (height, width, 0) {
            let sums = input
                .reshape([count, channels * side * side])
                .matmul(weights.reshape([outputs, channels * side * side]).transpose());
            return (sums + biases.reshape([1, outputs])).reshape([count, outputs, 1, 1]);
        }
        if (side, stride) == (1, 1) {
            let sums = weights.reshape([1, outputs, channels]).matmul(input.reshape([count, channels, height * width]));
            return (sums + biases.reshape([1, outputs, 1])).reshape([count, outputs, height, width]);
        }
        let options = ConvOptions::new([stride; 2], [padding; 2], [1; 2], if depthwise { outputs } else { 1 });
        module::conv2d(input, weights, Some(biases), options)
    }

    fn step(&mut self, input: Tensor<4>, step: Step) -> Tensor<4> {
        let [count, channels, height, width] = input.dims();
        match step {
            Step::Relu => activation::relu(input),
            Step::HardSwish => activation::hard_swish(input),
            Step::HardSigmoid => activation::hard_sigmoid(input, 1.0 / 6.0, 0.5),
            Step::MaxPool(before, after) => module::max_pool2d(
                input,
                MaxPoolOptions {
                    kernel_size: [3; 2],
                    stride: [2; 2],
                    padding: [(before, after); 2],
                    dilation: [1; 2],
                    ceil_mode: false,
                },
            ),
            Step::Average => {
                input.reshape([count, channels, height * width]).mean_dim(2).reshape([count, channels, 1, 1])
            }
            // MatConvNet's: x (kappa + alpha * the sum of squares over a window of channels) ^ -beta.
            Step::Normalise(layer) => {
                let [window, kappa, alpha, beta] =
                    std::array::from_fn(|index| self.weights[&format!("norm{layer}.constants")][index]);
                let reach = -((window - 1.0) / 2.0).floor()..=((window - 1.0) / 2.0).ceil();
                let band = (0..channels * channels)
                    .map(|index| f32::from(reach.contains(&((index % channels) as f32 - (index / channels) as f32))));
                let band =
                    Tensor::<3>::from_data(TensorData::new(band.collect(), [1, channels, channels]), &input.device());
                let squares = band.matmul(input.clone().square().reshape([count, channels, height * width]));
                input * (squares * alpha + kappa).powf_scalar(-beta).reshape([count, channels, height, width])
            }
        }
    }

    fn add(&mut self, a: Tensor<4>, b: Tensor<4>) -> Tensor<4> {
        a + b
    }

    fn scale(&mut self, input: Tensor<4>, gains: Tensor<4>) -> Tensor<4> {
        input * gains
    }
}
