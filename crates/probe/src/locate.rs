//! Times each frame of a run through the Rust interface.

use crate::{Outcome, milliseconds};
use hereabouts::{Channels, Image, Locator, Map, RunOptions, open_run};
use serde_json::json;

/// From its file, from grey pixels and from colour: each frame's least time over the passes, so that the slow frames
/// are those that are hard and not those that were interrupted.
pub fn each_frame(map: &str, run: &str, passes: usize) -> Outcome {
    let run = open_run(run, &RunOptions::default())?;
    let (mut locator, frames) = (Locator::new(&Map::open(map)?, run.calibration), 0..run.frames.len());
    let mut least = |answer: &dyn Fn(&mut Locator, usize) -> hereabouts::Answer| {
        let mut times = vec![f64::INFINITY; frames.len()];
        for frame in (0..passes).flat_map(|_| frames.clone()) {
            times[frame] = times[frame].min(milliseconds(|| answer(&mut locator, frame)));
        }
        times
    };
    let encoded = least(&|locator, frame| locator.locate_read(|wanted, image| run.images.read(frame, wanted, image)));
    let mut decoded = |channels| -> Outcome<Vec<f64>> {
        let mut images = vec![Image::default(); frames.len()];
        images.iter_mut().enumerate().try_for_each(|(frame, image)| run.images.read(frame, channels, image))?;
        Ok(least(&|locator, frame| locator.locate(&images[frame])))
    };
    Ok(json!({"encoded_ms": encoded, "grey_ms": decoded(Channels::Grey)?, "rgb_ms": decoded(Channels::Rgb)?}))
}
