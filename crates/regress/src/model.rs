//! What training leaves, how it answers, and how it is stored.

use crate::features::FEATURE_VERSION;
use crate::guard::Guard;
use crate::head::{OUTPUTS, Targets};
use crate::{Describer, Feature};
use hereabouts_core::{Answerer, ArrayError, Arrays, Channels, Estimate, Model, Pose, Query, Refusal, Verdict};
use hereabouts_learn::dense::{Network, Table};
use std::sync::Arc;

/// A trained network from features to a pose, with its guard.
pub struct Regressor {
    pub(crate) feature: Feature,
    pub(crate) network: Network,
    pub(crate) targets: Targets,
    pub(crate) guard: Guard,
}

/// What a [`Regressor`] makes of one image.
pub struct Prediction {
    /// The network's pose, trusted or not.
    pub map_from_base: Pose,
    /// That pose with its covariance, or why it is not trusted.
    pub outcome: Result<Estimate, Refusal>,
}

impl Regressor {
    /// Answers an image's features, as [`Describer`] gives them.
    pub fn predict(&self, features: &[u8]) -> Prediction {
        let mut values = vec![0.0; self.feature.width()];
        Table::widen(features, &mut values);
        let map_from_base = self.targets.poses(&self.network.apply(values.clone()))[0];
        Prediction { map_from_base, outcome: self.guard.judge(&values, map_from_base) }
    }

    pub(crate) fn load(arrays: &Arrays) -> Result<Self, ArrayError> {
        arrays.check_descriptor_version(FEATURE_VERSION)?;
        let feature: Feature = arrays.choice("feature")?;
        Ok(Self {
            feature,
            network: Network::load("network", arrays, feature.width(), OUTPUTS)?,
            targets: Targets { least: arrays.row("targets.least")?, extent: arrays.row("targets.extent")? },
            guard: Guard::load(arrays, feature.width())?,
        })
    }
}

impl Model for Regressor {
    fn save(&self) -> Arrays {
        let mut arrays = Arrays::default();
        arrays.put_descriptor_version(FEATURE_VERSION);
        arrays.put_choice("feature", self.feature);
        arrays.put("targets.least", 2, &self.targets.least);
        arrays.put("targets.extent", 2, &self.targets.extent);
        self.network.save("network", &mut arrays);
        self.guard.save(&mut arrays);
        arrays
    }

    fn answerer(self: Arc<Self>) -> Box<dyn Answerer> {
        Box::new(Predictor(self, Describer::default()))
    }

    fn channels(&self) -> Channels {
        self.feature.channels()
    }

    fn counts(&self) -> Vec<(&'static str, usize)> {
        let weights = self.network.0.iter().map(|layer| layer.weights.len() + layer.units()).sum();
        vec![("features", self.feature.width()), ("weights", weights), ("views", self.guard.views())]
    }
}

struct Predictor(Arc<Regressor>, Describer);

impl Answerer for Predictor {
    fn answer(&mut self, query: &Query) -> Verdict {
        let Self(regressor, describer) = self;
        let outcome = regressor.predict(&describer.describe(regressor.feature, query.image)).outcome;
        Verdict { candidates: outcome.map(|estimate| vec![estimate]), room_scores: Vec::new() }
    }
}
