//! The paper's feature vectors, as bytes that stand for 0 to 1.

use hereabouts_core::{Channels, Choice, Image};
use hereabouts_vision::{HOG_WIDTH, Hog, SIFT_WIDTH, Sift, THUMBNAIL_SIDE, grey_of, hsv_of, thumbnail};

/// Raised whenever the same image would give other features.
pub const FEATURE_VERSION: u32 = 1;
const PIXELS: usize = THUMBNAIL_SIDE * THUMBNAIL_SIDE;
const KEYPOINTS: usize = 4;

/// What stands for an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The 28x28 grey thumbnail.
    Grey,
    /// The 28x28 thumbnail, with each pixel's hue, saturation and value.
    Hsv,
    /// The pyramid of histograms of oriented gradients.
    Hog,
    /// [`Self::Hsv`], then the descriptors of the four strongest SIFT keypoints. Missing ones are zero.
    HsvSift,
    /// [`Self::HsvSift`], then each keypoint's x and y as shares of the image.
    HsvSiftPlaced,
}

impl Choice for Feature {
    const ALL: &[(&str, Self)] = &[
        ("grey", Self::Grey),
        ("hsv", Self::Hsv),
        ("hog", Self::Hog),
        ("hsv-sift", Self::HsvSift),
        ("hsv-sift-placed", Self::HsvSiftPlaced),
    ];
}

impl Feature {
    /// How many values it has.
    pub fn width(self) -> usize {
        match self {
            Self::Grey => PIXELS,
            Self::Hsv => 3 * PIXELS,
            Self::Hog => HOG_WIDTH,
            Self::HsvSift => 3 * PIXELS + KEYPOINTS * SIFT_WIDTH,
            Self::HsvSiftPlaced => 3 * PIXELS + KEYPOINTS * (SIFT_WIDTH + 2),
        }
    }

    /// The channels that it needs.
    pub fn channels(self) -> Channels {
        if matches!(self, Self::Grey | Self::Hog) { Channels::Grey } else { Channels::Rgb }
    }
}

/// Computes features, keeping its working memory from one image to the next.
#[derive(Default)]
pub struct Describer {
    hog: Hog,
    sift: Sift,
}

impl Describer {
    /// [`Feature::width`] bytes.
    pub fn describe(&mut self, feature: Feature, image: &Image) -> Vec<u8> {
        let byte = |share: f32| (255.0 * share + 0.5) as u8;
        let mut values: Vec<u8> = match feature {
            Feature::Hog => return self.hog.describe(image).into_iter().map(byte).collect(),
            Feature::Grey => return thumbnail(image).map(grey_of).into(),
            _ => thumbnail(image).map(hsv_of).as_flattened().into(),
        };
        if feature != Feature::Hsv {
            let (keypoints, size) = (self.sift.extract(image, Sift::FULL_AREA, KEYPOINTS), image.size());
            values.extend(keypoints.iter().flat_map(|keypoint| keypoint.descriptor));
            values.resize(Feature::HsvSift.width(), 0);
            let shares = |[x, y]: [f32; 2]| [x / size.width as f32, y / size.height as f32];
            values.extend(keypoints.iter().flat_map(|keypoint| shares(keypoint.pixel).map(byte)));
            values.resize(feature.width(), 0);
        }
        values
    }
}
