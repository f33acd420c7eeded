//! The choices that tune a method. Each is absent unless the user makes it, and the method then has its own default.

use std::path::PathBuf;

/// One of a few alternatives, each with a name that users choose it by.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Every alternative, with its name.
    const ALL: &'static [(&'static str, Self)];

    /// Its place in [`Self::ALL`]. Maps store this, so new alternatives go last.
    fn index(self) -> usize {
        Self::ALL.iter().position(|&(_, choice)| choice == self).unwrap_or(0)
    }

    /// Its name.
    fn name(self) -> &'static str {
        Self::ALL[self.index()].0
    }
}

/// Declares enums that users choose from by name, as a [`Choice`] and through serde.
#[doc(hidden)]
#[macro_export]
macro_rules! choices {
    ($($(#[$doc:meta])* $kind:ident { $($(#[$each:meta])* $variant:ident = $name:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize)]
        pub enum $kind { $($(#[$each])* #[serde(rename = $name)] $variant,)* }

        impl $crate::Choice for $kind {
            const ALL: &'static [(&'static str, Self)] = &[$(($name, Self::$variant)),*];
        }
    )*};
}

choices! {
    /// Whose architecture, losses and optimiser a network is trained with.
    Recipe {
        /// The best that we have found.
        #[default]
        Best = "best",
        /// The paper's.
        Paper = "paper",
    }
    /// Where networks are trained.
    Device {
        /// A GPU if one works, else the processor.
        #[default]
        Auto = "auto",
        /// The processor.
        Cpu = "cpu",
        /// An NVIDIA GPU, for the autoencoder methods.
        Cuda = "cuda",
        /// Any GPU with Vulkan, for the convolutional methods.
        Vulkan = "vulkan",
    }
    /// How a denoising autoencoder's input is spoilt, to a level from 0 to 1.
    Corruption {
        /// That share of the values becomes 0.
        #[default]
        Masking = "masking",
        /// That share becomes 0 or 1.
        SaltAndPepper = "salt-and-pepper",
        /// Every value gets normal noise with that deviation.
        Gaussian = "gaussian",
    }
    /// What turns an image's descriptor into a room.
    Classifier {
        /// A linear support vector machine for each room.
        #[default]
        Svm = "svm",
        /// The nearest taught images.
        Knn = "knn",
        /// The two together.
        Both = "both",
    }
    /// A pretrained convolutional network.
    Backbone {
        /// timm's `mobilenetv3_small_100.lamb_in1k`.
        #[default]
        MobileNetV3Small = "mobilenetv3-small",
        /// timm's `mobilenetv3_large_100.ra_in1k`.
        MobileNetV3Large = "mobilenetv3-large",
        /// timm's `resnet18.a1_in1k`.
        ResNet18 = "resnet18",
        /// MatConvNet's `imagenet-vgg-f`.
        VggF = "vgg-f",
    }
    /// The layer of VGG-F that describes an image.
    VggLayer {
        /// The first fully connected layer.
        #[default]
        Fc6 = "fc6",
        /// The second.
        Fc7 = "fc7",
    }
}

macro_rules! settings {
    ($($(#[$doc:meta])* $field:ident: $kind:ty = $name:literal,)*) => {
        /// How a method is tuned. Teaching fails if a setting is given that the method has no use for.
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Settings { $($(#[$doc])* pub $field: Option<$kind>,)* }

        impl Settings {
            /// The names of those that are given.
            pub fn given(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$field.as_ref().map(|_| $name)),*].into_iter().flatten()
            }
        }
    };
}

settings! {
    /// Whose way of building and training a network to follow.
    recipe: Recipe = "recipe",
    /// Where to train.
    device: Device = "device",
    /// Passes over the frames: by the pose head, or by a network that is fine-tuned for rooms.
    epochs: usize = "epochs",
    /// The learning rate of those passes.
    learning_rate: f32 = "learning-rate",
    /// The autoencoder's layers.
    layers: usize = "layers",
    /// The units in each of them.
    units: usize = "units",
    /// Passes over all images by each of them.
    pretrain_epochs: usize = "pretrain-epochs",
    /// How their input is spoilt.
    corruption: Corruption = "corruption",
    /// Whether the pose error finally trains the encoder too.
    end_to_end: bool = "end-to-end",
    /// Whether SIFT descriptors come with their keypoints' positions.
    keypoint_positions: bool = "keypoint-positions",
    /// What turns a descriptor into a room.
    classifier: Classifier = "classifier",
    /// Whether a room is named even for an image that looks like none that was taught.
    never_unknown: bool = "never-unknown",
    /// The pretrained network.
    backbone: Backbone = "backbone",
    /// Its weights, as a safetensors file.
    weights: PathBuf = "weights",
    /// The layer of VGG-F to take.
    vgg_layer: VggLayer = "vgg-layer",
    /// Whether fine-tuning turns and shifts its images.
    augment: bool = "augment",
}
