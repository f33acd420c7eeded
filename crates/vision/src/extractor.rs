//! From an image to keypoints and descriptors.

use crate::condition::{self, Conditioning};
use crate::corners::{self, Corner};
use crate::describe::{Descriptor, describe};
use crate::gradients::Gradients;
use crate::plane::{PAD, Plane};
use crate::reduce::scaled;
use crate::{Resizer, refine};
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::{Channels, Image, ImageError, Size};

/// Raised whenever the same image would give other descriptors, since maps keep no images to compute them anew.
pub const DESCRIPTOR_VERSION: u32 = 1;

/// Larger images are reduced to this many pixels.
const WORKING_AREA: usize = 640 * 480;
/// Smaller images are enlarged toward this many, by at most [`MAX_ENLARGEMENT`], so that fine detail yields corners.
const LEAST_AREA: usize = 400 * 300;
const MAX_ENLARGEMENT: f64 = 2.0;
/// A pyramid level with a shorter side is left out.
const LEAST_SIDE: usize = 24;
/// How much each level is reduced, and the corners kept there.
const SCALES: [f32; 4] = [1.0, 1.5, 2.0, 3.0];
const BUDGETS: [usize; 4] = [400, 300, 200, 100];

/// A corner in the image as it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keypoint {
    /// Its x and y, from the top left pixel's centre.
    pub pixel: [f32; 2],
    /// Image pixels to one pixel of the level that it was found on: the unit of its error.
    pub scale: f32,
}

/// An image's keypoints, and their descriptors by the same index.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Features {
    pub keypoints: Vec<Keypoint>,
    pub descriptors: Vec<Descriptor>,
}

/// The size at which an image of this size is searched for corners.
pub fn working_size(size: Size) -> Size {
    let area = size.area().max(1);
    scaled(size, (area.clamp(LEAST_AREA, WORKING_AREA) as f64 / area as f64).sqrt().min(MAX_ENLARGEMENT))
}

/// Finds features, keeping its working memory from one image to the next.
pub struct Extractor {
    level: Level,
    resizer: Resizer,
    grey: Image,
    working: Image,
    planes: [Plane; 3],
    search: Search,
}

/// The memory for searching one level, and what all levels have yielded.
#[derive(Default)]
struct Search {
    smooth: [Plane; 2],
    maps: Gradients,
    corners: Vec<Corner>,
    positions: Vec<[f32; 2]>,
    features: Features,
}

impl Default for Extractor {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Extractor {
    /// An extractor on the given vector instructions. The default takes the widest that the processor has.
    pub fn new(level: Level) -> Self {
        let (resizer, grey, working, planes, search) = Default::default();
        Self { level, resizer, grey, working, planes, search }
    }

    /// Up to 1,000 features. An image too small or plain to hold corners has none.
    pub fn extract(&mut self, image: &Image) -> &Features {
        self.search.features.keypoints.clear();
        self.search.features.descriptors.clear();
        // Resizing fails only on empty sizes, which leave no features.
        let _: Result<(), ImageError> = self.search_levels(image);
        &self.search.features
    }

    fn search_levels(&mut self, image: &Image) -> Result<(), ImageError> {
        let (given, size) = (image.size(), working_size(image.size()));
        let fits = |size: Size| size.width.min(size.height) >= LEAST_SIDE;
        if !fits(size) {
            return Ok(());
        }
        let mut working = image.with_channels(Channels::Grey, &mut self.grey);
        let grey = working;
        if size != given {
            self.resizer.resize(grey, size, &mut self.working)?;
            working = &self.working;
        }
        // Enlarging would hide the noise from the measure.
        let conditioning = condition::measure(if size > given { grey } else { working });
        let [full, reduced, half] = &mut self.planes;
        let step_at = |scale: f32| {
            [scale * given.width as f32 / size.width as f32, scale * given.height as f32 / size.height as f32]
        };
        dispatch!(self.level, simd => {
            full.fill_from(simd, working);
            reduced.reduce_from(simd, full);
            for (first, source) in [&*full, &*reduced].into_iter().enumerate() {
                half.halve_from(simd, source);
                for (level, plane) in [(first, source), (first + 2, &*half)] {
                    if fits(plane.size) {
                        self.search.add_level(simd, plane, level, step_at(SCALES[level]), conditioning);
                    }
                }
            }
        });
        Ok(())
    }
}

impl Search {
    /// `step` is the given image's pixels to one of `plane`'s, across and down.
    #[simd]
    fn add_level<S: Simd>(&mut self, simd: S, plane: &Plane, level: usize, step: [f32; 2], conditioning: Conditioning) {
        let [smooth, spare] = &mut self.smooth;
        smooth.smooth_from(simd, plane, 0);
        // Reducing has already averaged the noise of the smaller levels.
        for _ in level / 2..conditioning.extra_smoothing {
            spare.smooth_from(simd, smooth, 4);
            std::mem::swap(smooth, spare);
        }
        self.maps.compute(simd, smooth);
        corners::select(simd, &self.maps, plane.size, conditioning.gain, BUDGETS[level], &mut self.corners);

        let Features { keypoints, descriptors } = &mut self.features;
        // In two loops, so that the processor can overlap one corner's long chain of steps with the next one's.
        self.positions.clear();
        for &corner in &self.corners {
            self.positions.push(refine::position(simd, smooth, corner));
        }
        for &position in &self.positions {
            descriptors.push(describe(simd, &self.maps, position));
            let given = |axis: usize| (position[axis] - PAD as f32 + 0.5) * step[axis] - 0.5;
            keypoints.push(Keypoint { pixel: [given(0), given(1)], scale: step[0] });
        }
    }
}
