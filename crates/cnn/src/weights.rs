//! A network's numbers by name: which it needs, and reading them from a file or a map.

use crate::architecture::{self, Convolution, Engine, SIDE, Step};
use hereabouts_core::{ArrayError, Arrays, Backbone, VggLayer};
use safetensors::{Dtype, SafeTensors};
use std::collections::BTreeMap;

/// VGG-F's average image, by channel, row and column, in levels from 0 to 255.
pub const AVERAGE_IMAGE: &str = "average_image";
const NORM_PARTS: [&str; 4] = ["weight", "bias", "running_mean", "running_var"];

pub type Weights = BTreeMap<String, Vec<f32>>;

/// The shape of every array that a network needs.
#[derive(Default)]
pub struct Layout {
    pub shapes: BTreeMap<String, Vec<usize>>,
    pub convolutions: Vec<Convolution>,
    /// The values in its features, and in each of its local ones.
    pub width: usize,
    pub channels: usize,
}

impl Layout {
    pub fn of(backbone: Backbone, layer: VggLayer) -> Self {
        let channels = architecture::local_features(&mut Self::default(), backbone, layer, 3);
        let mut layout = Self { channels, ..Self::default() };
        if backbone == Backbone::VggF {
            layout.shapes.insert(AVERAGE_IMAGE.into(), vec![3, SIDE, SIDE]);
        }
        layout.width = architecture::features(&mut layout, backbone, layer, 3);
        layout
    }

    /// The arrays of a safetensors file, or why they do not fit.
    pub fn read(&self, bytes: &[u8]) -> Result<Weights, String> {
        let file =
            SafeTensors::deserialize(bytes).map_err(|cause| format!("it is not a whole safetensors file ({cause})"))?;
        let array = |(name, shape): (&String, &Vec<usize>)| {
            let tensor = file.tensor(name).map_err(|_| format!("it lacks `{name}`, so it is for another backbone"))?;
            if (tensor.dtype(), tensor.shape()) != (Dtype::F32, shape) {
                return Err(format!("`{name}` is {} {:?}, but must be F32 {shape:?}", tensor.dtype(), tensor.shape()));
            }
            let values = Vec::from_iter(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
            if values.iter().all(|value| value.is_finite()) {
                Ok((name.clone(), values))
            } else {
                Err(format!("`{name}` is not finite"))
            }
        };
        self.shapes.iter().map(array).collect()
    }

    pub fn load(&self, arrays: &Arrays) -> Result<Weights, ArrayError> {
        let array = |(name, shape): (&String, &Vec<usize>)| {
            Ok((name.clone(), arrays.get(&format!("network.{name}"), Some(1), shape.iter().product())?))
        };
        self.shapes.iter().map(array).collect()
    }
}

pub fn save(weights: &Weights, arrays: &mut Arrays) {
    weights.iter().for_each(|(name, values)| arrays.put(&format!("network.{name}"), values.len(), values));
}

/// A value is a number of channels.
impl Engine for Layout {
    type Value = usize;

    fn convolve(&mut self, inputs: usize, convolution: Convolution) -> usize {
        let Convolution { ref name, ref norm, outputs, side, depthwise, .. } = convolution;
        self.shapes.insert(format!("{name}.weight"), vec![outputs, if depthwise { 1 } else { inputs }, side, side]);
        let vectors = norm
            .as_ref()
            .map_or(vec![format!("{name}.bias")], |norm| NORM_PARTS.map(|part| format!("{norm}.{part}")).into());
        self.shapes.extend(vectors.into_iter().map(|name| (name, vec![outputs])));
        self.convolutions.push(convolution);
        outputs
    }

    fn step(&mut self, channels: usize, step: Step) -> usize {
        if let Step::Normalise(layer) = step {
            self.shapes.insert(format!("norm{layer}.constants"), vec![4]);
        }
        channels
    }

    fn add(&mut self, channels: usize, _: usize) -> usize {
        channels
    }

    fn scale(&mut self, channels: usize, _: usize) -> usize {
        channels
    }
}
