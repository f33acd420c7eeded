//! Room recognition by pretrained convolutional networks (Wozniak, Afrisal, Esparza and Kwolek, 2018).

mod architecture;
mod covariance;
mod device;
mod fetch;
mod finetune;
mod network;
mod pictures;
mod weights;

pub use finetune::FineTuning;
pub use network::Network;

use covariance::Covariance;
use hereabouts_core::{Backbone, Recipe};
use hereabouts_rooms::{Album, Descriptor, RoomMethod};
use std::sync::Arc;

/// A frozen network's features, with a classifier.
pub const CNN: RoomMethod = RoomMethod {
    name: "cnn",
    settings: &["classifier", "never-unknown", "backbone", "weights", "vgg-layer", "recipe"],
    learn: |album| Ok(descriptor(Network::pretrained(album.lesson.settings)?, album)),
    load: |arrays| Covariance::load(Network::load(arrays)?, arrays),
};

/// The paper takes a network's own features, and VGG-F's last layers have no local ones.
fn descriptor(network: Network, album: &Album) -> Arc<dyn Descriptor> {
    match album.lesson.settings.recipe == Some(Recipe::Paper) || network.backbone == Backbone::VggF {
        true => Arc::new(network),
        false => Arc::new(Covariance::learn(network, album)),
    }
}
