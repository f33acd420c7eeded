//! Room recognition by pretrained convolutional networks (Wozniak, Afrisal, Esparza and Kwolek, 2018).

mod architecture;
mod device;
mod fetch;
mod finetune;
mod network;
mod pictures;
mod weights;

pub use finetune::FineTuning;
pub use network::Network;

use hereabouts_core::Classifier;
use hereabouts_rooms::{Novelty, RoomMethod};
use std::sync::Arc;

/// A frozen network's features, with a classifier.
pub const CNN: RoomMethod = RoomMethod {
    name: "cnn",
    settings: &["classifier", "never-unknown", "backbone", "weights", "vgg-layer"],
    classifier: Classifier::Svm,
    novelty: Novelty::Unlike,
    learn: |album| Ok(Arc::new(Network::pretrained(album.lesson.settings)?)),
    load: |arrays| Ok(Arc::new(Network::load(arrays)?)),
};
