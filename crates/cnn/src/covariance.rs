//! Describes an image by which of a network's local features occur together (Lin, RoyChowdhury and Maji, 2015).
//!
//! Their average, which the network was trained on, tells kinds of thing apart. This also tells two kitchens apart.

use crate::Network;
use crate::pictures::Framer;
use hereabouts_core::{ArrayError, Arrays, Channels, seeded};
use hereabouts_learn::dense::{self, Activation, Layer};
use hereabouts_learn::principal_components;
use hereabouts_rooms::{Album, Describer, Descriptor, Novelty, unit};
use std::sync::Arc;

/// The principal components kept of each local feature. Their pairs come to 4,095 values.
const AXES: usize = 90;
const WIDTH: usize = AXES * (AXES + 1) / 2;
const SAMPLE_FRAMES: usize = 150;
/// Each component is divided by its deviation to this power.
const WHITENING: f32 = 0.5;
const NAME: &str = "pooling";

pub struct Covariance {
    network: Network,
    projection: dense::Network,
}

impl Covariance {
    pub fn learn(network: Network, album: &Album) -> Self {
        let local = |framer: &mut Framer, image: &_| network.local_features(framer.picture(image, None));
        let (sample, channels) = (album.sample(SAMPLE_FRAMES, Channels::Rgb, local).concat(), network.layout.channels);
        let found = principal_components(sample, channels, AXES, &mut seeded(album.lesson.seed));
        let weights = (0..channels * AXES).map(|index| found.whitened(index % AXES, index / AXES, WHITENING)).collect();
        let mut layer = Layer { weights, biases: vec![0.0; AXES], activation: Activation::Linear };
        layer.absorb(&found.mean, 1.0);
        Self { network, projection: dense::Network(vec![layer]) }
    }

    /// The network by itself, if it was saved so.
    pub fn load(network: Network, arrays: &Arrays) -> Result<Arc<dyn Descriptor>, ArrayError> {
        if !arrays.0.keys().any(|name| name.starts_with(NAME)) {
            return Ok(Arc::new(network));
        }
        let projection = dense::Network::load(NAME, arrays, network.layout.channels, AXES)?;
        Ok(Arc::new(Self { network, projection }))
    }
}

impl Descriptor for Covariance {
    fn width(&self) -> usize {
        WIDTH
    }

    fn channels(&self) -> Channels {
        Channels::Rgb
    }

    fn novelty(&self) -> Novelty {
        // Higher than `vlad`'s, as a network finds any two rooms somewhat alike.
        Novelty::WithinChance { by_likeness: 6.4, with_margins: 8.0 }
    }

    fn describer(self: Arc<Self>) -> Describer {
        let mut framer = Framer::default();
        Box::new(move |image| pool(&self.projection.apply(self.network.local_features(framer.picture(image, None)))))
    }

    fn save(&self, arrays: &mut Arrays) {
        self.network.save(arrays);
        self.projection.save(NAME, arrays);
    }
}

/// The products of each pair of values, summed over the features' directions. The root keeps a large plain surface
/// from drowning the rest.
fn pool(features: &[f32]) -> Vec<f32> {
    let mut sums = vec![[0.0; AXES]; AXES];
    for direction in features.chunks_exact(AXES).map(|feature| unit(feature.into())) {
        for (row, first) in sums.iter_mut().zip(&direction) {
            row.iter_mut().zip(&direction).for_each(|(sum, second)| *sum += first * second);
        }
    }
    let pairs = sums.iter().enumerate().flat_map(|(index, row)| &row[index..]);
    unit(pairs.map(|sum: &f32| sum.abs().sqrt().copysign(*sum)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_with_one_average_are_told_apart_by_what_occurs_together() {
        let image =
            |features: [[f32; 2]; 2]| pool(&features.map(|pair| [&pair[..], &[0.0; AXES - 2]].concat()).concat());
        let (together, opposed) = (image([[3.0, 3.0], [-1.0, -1.0]]), image([[3.0, -1.0], [-1.0, 3.0]]));
        assert_eq!(together.len(), WIDTH);
        assert!((together[1] - 3f32.sqrt().recip()).abs() < 1e-6 && opposed[1] < -0.4, "{:?}", &opposed[..2]);
    }
}
