//! Bags of visual words (Sivic and Zisserman, 2003): how often each word of a learned vocabulary is the nearest to one
//! of an image's local descriptors.

use crate::{Album, Describer, Descriptor, RoomMethod, SETTINGS, unit};
use hereabouts_core::{ArrayError, Arrays, Channels, Image, TeachError, seeded};
use hereabouts_learn::{nearest_centres, spherical_kmeans};
use hereabouts_vision::{SIFT_WIDTH, Sift};
use std::marker::PhantomData;
use std::sync::Arc;

const VERSION: u32 = 1;
const WORDS: usize = 1000;
const VOCABULARY_FRAMES: usize = 250;
const FEATURES: usize = 500;

/// SIFT descriptors.
pub const BOW_SIFT: RoomMethod = Vocabulary::<Sift, SIFT_WIDTH>::method("bow-sift");
/// SURF descriptors.
#[cfg(feature = "surf")]
pub const BOW_SURF: RoomMethod =
    Vocabulary::<hereabouts_vision::Surf, { hereabouts_vision::SURF_WIDTH }>::method("bow-surf");

/// Gives an image's local descriptors, at unit length.
trait Local<const N: usize>: Default + Send + 'static {
    fn descriptors(&mut self, image: &Image) -> Vec<[f32; N]>;
}

impl Local<SIFT_WIDTH> for Sift {
    fn descriptors(&mut self, image: &Image) -> Vec<[f32; SIFT_WIDTH]> {
        let features = self.extract(image, 640 * 480, FEATURES);
        features.iter().map(|feature| feature.descriptor.map(|value| f32::from(value) / 512.0)).collect()
    }
}

#[cfg(feature = "surf")]
impl Local<{ hereabouts_vision::SURF_WIDTH }> for hereabouts_vision::Surf {
    fn descriptors(&mut self, image: &Image) -> Vec<[f32; hereabouts_vision::SURF_WIDTH]> {
        self.extract(image, FEATURES).iter().map(|feature| feature.descriptor).collect()
    }
}

struct Vocabulary<L, const N: usize>(Vec<[f32; N]>, PhantomData<fn() -> L>);

impl<L: Local<N>, const N: usize> Vocabulary<L, N> {
    const fn method(name: &'static str) -> RoomMethod {
        RoomMethod { name, settings: SETTINGS, learn: Self::learn, load: Self::load }
    }

    fn learn(album: &Album) -> Result<Arc<dyn Descriptor>, TeachError> {
        let sample = album.sample(VOCABULARY_FRAMES, Channels::Grey, L::descriptors).concat();
        Ok(Arc::new(Self(spherical_kmeans(&sample, WORDS, &mut seeded(album.lesson.seed)), PhantomData)))
    }

    fn load(arrays: &Arrays) -> Result<Arc<dyn Descriptor>, ArrayError> {
        arrays.check_descriptor_version(VERSION)?;
        Ok(Arc::new(Self(arrays.rows("words", Some(WORDS))?, PhantomData)))
    }
}

impl<L: Local<N>, const N: usize> Descriptor for Vocabulary<L, N> {
    fn width(&self) -> usize {
        WORDS
    }

    fn describer(self: Arc<Self>) -> Describer {
        let mut local = L::default();
        Box::new(move |image| {
            let mut counts = vec![0.0f32; WORDS];
            nearest_centres(&local.descriptors(image), &self.0).into_iter().for_each(|word| counts[word] += 1.0);
            // The root keeps a repeated pattern, such as tiles, from drowning the rest.
            unit(counts.into_iter().map(f32::sqrt).collect())
        })
    }

    fn save(&self, arrays: &mut Arrays) {
        arrays.put_descriptor_version(VERSION);
        arrays.put("words", N, self.0.as_flattened());
    }
}
