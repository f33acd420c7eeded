//! The HOUP descriptor: each of 3x3 blocks' pattern histograms, cut to 70 principal components.

use crate::{Album, Describer, Descriptor, RoomMethod, SETTINGS, unit};
use hereabouts_core::{ArrayError, Arrays, Channels, Image, TeachError, seeded};
use hereabouts_learn::{Projection, principal_components};
use hereabouts_vision::{HOUP_BLOCK_WIDTH, HOUP_BLOCKS, Houp};
use std::sync::Arc;

const VERSION: u32 = 1;
const COMPONENTS: usize = 70;
const SAMPLE_FRAMES: usize = 400;
/// Each component is divided by its deviation to this power.
const WHITENING: f32 = 0.5;

/// Histograms of oriented uniform patterns.
pub const HOUP: RoomMethod = RoomMethod { name: "houp", settings: SETTINGS, learn, load };

/// One projection serves all blocks.
struct Blocks(Projection<HOUP_BLOCK_WIDTH, COMPONENTS>);

/// Roots of shares compare by Euclidean distance as the histograms do by Hellinger's.
fn roots(houp: &mut Houp, image: &Image) -> Vec<[f32; HOUP_BLOCK_WIDTH]> {
    houp.describe(image).iter().map(|block| block.map(f32::sqrt)).collect()
}

fn learn(album: &Album) -> Result<Arc<dyn Descriptor>, TeachError> {
    let sample = album.sample(SAMPLE_FRAMES, Channels::Grey, roots).concat().into_flattened();
    let found = principal_components(sample, HOUP_BLOCK_WIDTH, COMPONENTS, &mut seeded(album.lesson.seed));
    Ok(Arc::new(Blocks(Projection::centred(&found.mean, |input, axis| found.whitened(axis, input, WHITENING)))))
}

fn load(arrays: &Arrays) -> Result<Arc<dyn Descriptor>, ArrayError> {
    arrays.check_descriptor_version(VERSION)?;
    Ok(Arc::new(Blocks(Projection::load(arrays)?)))
}

impl Descriptor for Blocks {
    fn width(&self) -> usize {
        HOUP_BLOCKS * COMPONENTS
    }

    fn describer(self: Arc<Self>) -> Describer {
        let mut houp = Houp::default();
        Box::new(move |image| {
            let mut blocks = Vec::new();
            self.0.apply(&roots(&mut houp, image), &mut blocks);
            unit(blocks.into_iter().flat_map(|block| unit(block.into())).collect())
        })
    }

    fn save(&self, arrays: &mut Arrays) {
        arrays.put_descriptor_version(VERSION);
        self.0.save(arrays);
    }
}
