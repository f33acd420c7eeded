//! The `landmarks` method's scene descriptor, whole: corners, the site's own codes for them, and VLAD.

use crate::{Album, Describer, Descriptor, Novelty, RoomMethod, SETTINGS, unit};
use hereabouts_core::{ArrayError, Arrays, Channels, TeachError, seeded};
use hereabouts_learn::Projection;
use hereabouts_scenes::{Basis, VLAD_WIDTH, WORDS, learn_words, vlad};
use hereabouts_vision::{self as vision, CODE_WIDTH, Code, DESCRIPTOR_VERSION, DESCRIPTOR_WIDTH, Extractor, Matcher};
use std::sync::Arc;

const SAMPLE_FRAMES: usize = 150;

/// The default for runs without poses.
pub const VLAD: RoomMethod = RoomMethod { name: "vlad", settings: SETTINGS, learn, load };

struct Scenes {
    projection: Projection<DESCRIPTOR_WIDTH, CODE_WIDTH>,
    words: Vec<Code>,
}

fn learn(album: &Album) -> Result<Arc<dyn Descriptor>, TeachError> {
    let random = &mut seeded(album.lesson.seed);
    let extract = |extractor: &mut Extractor, image: &_| extractor.extract(image).descriptors.clone();
    let sample = album.sample(SAMPLE_FRAMES, Channels::Grey, extract);
    let projection = Basis::learn(&sample.concat(), random).plain();
    let mut scenes = Scenes { projection, words: Vec::new() };
    scenes.words = learn_words(&Vec::from_iter(sample.iter().map(|descriptors| scenes.codes(descriptors))), random);
    Ok(Arc::new(scenes))
}

fn load(arrays: &Arrays) -> Result<Arc<dyn Descriptor>, ArrayError> {
    arrays.check_descriptor_version(DESCRIPTOR_VERSION)?;
    Ok(Arc::new(Scenes { projection: Projection::load(arrays)?, words: arrays.rows("words", Some(WORDS))? }))
}

impl Scenes {
    fn codes(&self, descriptors: &[vision::Descriptor]) -> Vec<Code> {
        let mut directions = Vec::new();
        self.projection.apply(descriptors, &mut directions);
        directions.iter().map(vision::code_of).collect()
    }
}

impl Descriptor for Scenes {
    fn width(&self) -> usize {
        VLAD_WIDTH
    }

    fn novelty(&self) -> Novelty {
        Novelty::WithinChance { by_likeness: 4.1, with_margins: 5.15 }
    }

    fn describer(self: Arc<Self>) -> Describer {
        let (mut extractor, mut matcher) = (Extractor::default(), Matcher::default());
        Box::new(move |image| {
            let codes = self.codes(&extractor.extract(image).descriptors);
            matcher.set_queries(&codes);
            unit(vlad(&self.words, &codes, &mut matcher).map(f32::from).into())
        })
    }

    fn save(&self, arrays: &mut Arrays) {
        arrays.put_descriptor_version(DESCRIPTOR_VERSION);
        self.projection.save(arrays);
        arrays.put("words", CODE_WIDTH, self.words.as_flattened());
    }
}
