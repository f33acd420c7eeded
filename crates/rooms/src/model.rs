//! What every room method leaves: a descriptor and a judge.

use crate::{Judge, Novelty};
use hereabouts_core::{Answerer, Arrays, Channels, Image, Model, Query, Verdict};
use std::sync::Arc;

/// Gives each image's vector, keeping its working memory from one to the next.
pub type Describer = Box<dyn FnMut(&Image) -> Vec<f32> + Send>;

/// A way to turn an image of any size into a vector.
pub trait Descriptor: Send + Sync {
    /// The values in a vector.
    fn width(&self) -> usize;
    /// The channels that it looks at.
    fn channels(&self) -> Channels {
        Channels::Grey
    }
    /// What makes an image unknown.
    fn novelty(&self) -> Novelty {
        Novelty::Unlike
    }
    /// One thread's describer.
    fn describer(self: Arc<Self>) -> Describer;
    /// Stores all that it has learned.
    fn save(&self, arrays: &mut Arrays);
}

/// A taught room method.
#[allow(missing_docs)]
pub struct RoomModel {
    pub descriptor: Arc<dyn Descriptor>,
    pub judge: Judge,
}

impl Model for RoomModel {
    fn save(&self) -> Arrays {
        let mut arrays = Arrays::default();
        self.descriptor.save(&mut arrays);
        self.judge.save(&mut arrays);
        arrays
    }

    fn answerer(self: Arc<Self>) -> Box<dyn Answerer> {
        Box::new(Namer(self.descriptor.clone().describer(), self))
    }

    fn channels(&self) -> Channels {
        self.descriptor.channels()
    }

    fn counts(&self) -> Vec<(&'static str, usize)> {
        vec![("features", self.descriptor.width()), ("views", self.judge.views())]
    }
}

struct Namer(Describer, Arc<RoomModel>);

impl Answerer for Namer {
    fn answer(&mut self, query: &Query) -> Verdict {
        self.1.judge.verdict(&(self.0)(query.image))
    }
}

/// The vector at unit length, unless it is zero.
pub fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let scale = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12).recip();
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}
