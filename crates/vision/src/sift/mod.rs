//! The scale-invariant feature transform (Lowe, 2004), with the constants that OpenCV also uses.

mod describe;
mod extrema;
mod pyramid;

use crate::reduce::Reducer;
use fearless_simd::{Level, dispatch};
use hereabouts_core::Image;
use pyramid::Pyramid;

/// The values in a descriptor.
pub const SIFT_WIDTH: usize = 128;

/// A keypoint and its descriptor.
#[derive(Clone, Debug, PartialEq)]
pub struct SiftFeature {
    /// Its x and y in the image as it was given, from the top left pixel's centre.
    pub pixel: [f32; 2],
    /// The deviation of the blur at which it stands out most, in those pixels.
    pub scale_px: f32,
    /// Its main gradient's direction: radians anticlockwise from the x axis, as the image is seen.
    pub angle: f32,
    /// How much it stands out, as a share of the range of grey.
    pub response: f32,
    /// 4x4 histograms of 8 directions, with a length of 512.
    pub descriptor: [u8; SIFT_WIDTH],
}

/// Finds SIFT features, keeping its working memory from one image to the next.
#[derive(Default)]
pub struct Sift {
    reducer: Reducer,
    pyramid: Pyramid,
    patch: describe::Patch,
}

impl Sift {
    /// Larger images are reduced to this many pixels, since the scale space takes 150 bytes for each.
    pub const FULL_AREA: usize = 1920 * 1080;

    /// The `limit` strongest features, strongest first, of the image reduced to at most `area` pixels.
    pub fn extract(&mut self, image: &Image, area: usize, limit: usize) -> Vec<SiftFeature> {
        let Some(grey) = self.reducer.grey(image, area.min(Self::FULL_AREA)) else { return Vec::new() };
        let (level, given, mut features) = (Level::new(), image.size(), Vec::new());
        let stretch = [given.width as f32 / grey.size().width as f32, given.height as f32 / grey.size().height as f32];
        dispatch!(level, simd => self.pyramid.build(simd, grey));
        let mut found = dispatch!(level, simd => extrema::find(simd, self.pyramid.octaves()));
        found.sort_by(|a, b| b.response.total_cmp(&a.response));
        // Two starts can settle on the same extremum.
        found.dedup();
        for extremum in &found {
            if features.len() >= limit {
                break;
            }
            let blurred = &self.pyramid.octaves()[extremum.octave][extremum.layer];
            dispatch!(level, simd => self.patch.measure(simd, blurred, extremum));
            // The first octave is twice the image's size, and each later one keeps every second pixel of the last.
            let step = (1 << extremum.octave) as f32 / 2.0;
            features.extend(self.patch.main_directions().into_iter().map(|angle| SiftFeature {
                pixel: [0, 1].map(|axis| (extremum.position[axis] * step + 0.25) * stretch[axis] - 0.5),
                scale_px: extremum.scale * step * stretch[0],
                angle,
                response: extremum.response,
                descriptor: dispatch!(level, simd => self.patch.describe(simd, angle)),
            }));
        }
        features.truncate(limit);
        features
    }
}
