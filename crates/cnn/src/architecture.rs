//! The four networks, written once for anything that can carry out their steps. Names are timm's.

use hereabouts_core::{Backbone, VggLayer};

/// The side of a network's input.
pub const SIDE: usize = 224;

/// A convolution, with the batch normalisation that follows it.
#[derive(Clone, Debug)]
pub struct Convolution {
    pub name: String,
    /// Without one, the convolution has its own bias.
    pub norm: Option<String>,
    pub outputs: usize,
    pub side: usize,
    pub stride: usize,
    pub padding: usize,
    /// Whether each channel has its own filter.
    pub depthwise: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Relu,
    HardSwish,
    HardSigmoid,
    /// Over 3x3 pixels with a stride of 2, padded before and after by these.
    MaxPool(usize, usize),
    /// Over all pixels.
    Average,
    /// Local response normalisation, with the constants of this layer.
    Normalise(usize),
}

/// Carries out a network's steps on values of its own kind.
pub trait Engine {
    type Value: Clone;
    fn convolve(&mut self, input: Self::Value, convolution: Convolution) -> Self::Value;
    fn step(&mut self, input: Self::Value, step: Step) -> Self::Value;
    fn add(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    /// Scales each channel of `input` by its one value in `gains`.
    fn scale(&mut self, input: Self::Value, gains: Self::Value) -> Self::Value;
}

/// From images to their features, as a pixel of many channels.
pub fn features<E: Engine>(engine: &mut E, backbone: Backbone, layer: VggLayer, images: E::Value) -> E::Value {
    let local = local_features(engine, backbone, layer, images);
    match backbone {
        Backbone::MobileNetV3Small => mobilenet_head(engine, SMALL, [576, 1024], local),
        Backbone::MobileNetV3Large => mobilenet_head(engine, LARGE, [960, 1280], local),
        Backbone::ResNet18 => engine.step(local, Step::Average),
        Backbone::VggF => local,
    }
}

/// From images to what the last block makes of them: 7x7 pixels, or VGG-F's one.
pub fn local_features<E: Engine>(engine: &mut E, backbone: Backbone, layer: VggLayer, images: E::Value) -> E::Value {
    match backbone {
        Backbone::MobileNetV3Small => mobilenet(engine, SMALL, images),
        Backbone::MobileNetV3Large => mobilenet(engine, LARGE, images),
        Backbone::ResNet18 => resnet18(engine, images),
        Backbone::VggF => vgg_f(engine, layer, images),
    }
}

fn convolution(
    name: impl Into<String>,
    norm: Option<String>,
    outputs: usize,
    side: usize,
    stride: usize,
) -> Convolution {
    Convolution { name: name.into(), norm, outputs, side, stride, padding: side / 2, depthwise: false }
}

fn activated<E: Engine>(engine: &mut E, input: E::Value, convolution: Convolution, activation: Step) -> E::Value {
    let sums = engine.convolve(input, convolution);
    engine.step(sums, activation)
}

/// A block's filter side, stride, widened channels, squeezed channels (0 for no squeezing), outputs and activation.
type Block = (usize, usize, usize, usize, usize, Step);
use Step::{HardSwish as SWISH, Relu as RELU};

/// Howard et al. (2019), tables 2 and 1.
const SMALL: &[&[Block]] = &[
    &[(3, 2, 16, 8, 16, RELU)],
    &[(3, 2, 72, 0, 24, RELU), (3, 1, 88, 0, 24, RELU)],
    &[(5, 2, 96, 24, 40, SWISH), (5, 1, 240, 64, 40, SWISH), (5, 1, 240, 64, 40, SWISH)],
    &[(5, 1, 120, 32, 48, SWISH), (5, 1, 144, 40, 48, SWISH)],
    &[(5, 2, 288, 72, 96, SWISH), (5, 1, 576, 144, 96, SWISH), (5, 1, 576, 144, 96, SWISH)],
];
const LARGE: &[&[Block]] = &[
    &[(3, 1, 16, 0, 16, RELU)],
    &[(3, 2, 64, 0, 24, RELU), (3, 1, 72, 0, 24, RELU)],
    &[(5, 2, 72, 24, 40, RELU), (5, 1, 120, 32, 40, RELU), (5, 1, 120, 32, 40, RELU)],
    &[(3, 2, 240, 0, 80, SWISH), (3, 1, 200, 0, 80, SWISH), (3, 1, 184, 0, 80, SWISH), (3, 1, 184, 0, 80, SWISH)],
    &[(3, 1, 480, 120, 112, SWISH), (3, 1, 672, 168, 112, SWISH)],
    &[(5, 2, 672, 168, 160, SWISH), (5, 1, 960, 240, 160, SWISH), (5, 1, 960, 240, 160, SWISH)],
];

fn mobilenet<E: Engine>(engine: &mut E, stages: &[&[Block]], images: E::Value) -> E::Value {
    let mut channels = 16;
    let mut value = activated(engine, images, convolution("conv_stem", Some("bn1".into()), channels, 3, 2), SWISH);
    for (stage, blocks) in stages.iter().enumerate() {
        for (index, &(side, stride, wide, squeezed, outputs, activation)) in blocks.iter().enumerate() {
            let (name, mut norms) = (|part: &str| format!("blocks.{stage}.{index}.{part}"), 1..);
            let mut normed = |part, outputs, side, stride| {
                convolution(name(part), norms.next().map(|number| name(&format!("bn{number}"))), outputs, side, stride)
            };
            let mut inner = value.clone();
            if stage > 0 {
                inner = activated(engine, inner, normed("conv_pw", wide, 1, 1), activation);
            }
            inner = activated(
                engine,
                inner,
                Convolution { depthwise: true, ..normed("conv_dw", wide, side, stride) },
                activation,
            );
            if squeezed > 0 {
                let gains = engine.step(inner.clone(), Step::Average);
                let gains = activated(engine, gains, convolution(name("se.conv_reduce"), None, squeezed, 1, 1), RELU);
                let gains =
                    activated(engine, gains, convolution(name("se.conv_expand"), None, wide, 1, 1), Step::HardSigmoid);
                inner = engine.scale(inner, gains);
            }
            inner = engine.convolve(inner, normed(if stage > 0 { "conv_pwl" } else { "conv_pw" }, outputs, 1, 1));
            value = if stride == 1 && channels == outputs { engine.add(inner, value) } else { inner };
            channels = outputs;
        }
    }
    value
}

fn mobilenet_head<E: Engine>(
    engine: &mut E,
    stages: &[&[Block]],
    [last, head]: [usize; 2],
    value: E::Value,
) -> E::Value {
    let name = |part: &str| format!("blocks.{}.0.{part}", stages.len());
    let value = activated(engine, value, convolution(name("conv"), Some(name("bn1")), last, 1, 1), SWISH);
    let value = engine.step(value, Step::Average);
    activated(engine, value, convolution("conv_head", None, head, 1, 1), SWISH)
}

/// He et al. (2016).
fn resnet18<E: Engine>(engine: &mut E, images: E::Value) -> E::Value {
    let value = activated(engine, images, convolution("conv1", Some("bn1".into()), 64, 7, 2), RELU);
    let mut value = engine.step(value, Step::MaxPool(1, 1));
    for (layer, index) in (1..=4).flat_map(|layer| [(layer, 0), (layer, 1)]) {
        let (name, halves) = (|part: &str| format!("layer{layer}.{index}.{part}"), layer > 1 && index == 0);
        let normed = |part, norm, side, stride| convolution(name(part), Some(name(norm)), 32 << layer, side, stride);
        let inner = activated(engine, value.clone(), normed("conv1", "bn1", 3, 1 + usize::from(halves)), RELU);
        let inner = engine.convolve(inner, normed("conv2", "bn2", 3, 1));
        if halves {
            value = engine.convolve(value, normed("downsample.0", "downsample.1", 1, 2));
        }
        let sum = engine.add(inner, value);
        value = engine.step(sum, RELU);
    }
    value
}

/// Chatfield et al. (2014). The fully connected layers are convolutions as large as their input.
fn vgg_f<E: Engine>(engine: &mut E, last: VggLayer, mut value: E::Value) -> E::Value {
    let layers: [(_, _, _, _, _, &[Step]); 7] = [
        ("conv1", 64, 11, 4, 0, &[Step::Normalise(1), Step::MaxPool(0, 1)]),
        ("conv2", 256, 5, 1, 2, &[Step::Normalise(2), Step::MaxPool(0, 0)]),
        ("conv3", 256, 3, 1, 1, &[]),
        ("conv4", 256, 3, 1, 1, &[]),
        ("conv5", 256, 3, 1, 1, &[Step::MaxPool(0, 0)]),
        ("fc6", 4096, 6, 1, 0, &[]),
        ("fc7", 4096, 1, 1, 0, &[]),
    ];
    for &(name, outputs, side, stride, padding, steps) in &layers[..if last == VggLayer::Fc6 { 6 } else { 7 }] {
        value =
            activated(engine, value, Convolution { padding, ..convolution(name, None, outputs, side, stride) }, RELU);
        value = steps.iter().fold(value, |value, &step| engine.step(value, step));
    }
    value
}
