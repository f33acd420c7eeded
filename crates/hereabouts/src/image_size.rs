//! Finds a run's image size from a few of its frames.

use crate::Error;
use hereabouts_core::{Channels, Image, Run, Size, stats};

const SAMPLED: usize = 5;

/// The size that most of the sampled images have.
pub fn usual(run: &Run) -> Result<Size, Error> {
    let mut image = Image::default();
    let mut size_of = |index: usize| run.images.read(index, Channels::Grey, &mut image).map(|()| image.size());
    let mut sizes: Vec<Size> =
        stats::spread(run.frames.len(), SAMPLED).filter_map(|index| size_of(index).ok()).collect();
    sizes.sort();
    let commonest = sizes.chunk_by(Size::eq).max_by_key(|same| same.len()).map(|same| same[0]);
    commonest.or_else(|| (0..run.frames.len()).find_map(|index| size_of(index).ok())).ok_or_else(|| Error::NoImages {
        run: run.name.clone(),
        image: run.frames.first().map(|frame| frame.image.clone()).unwrap_or_default(),
        cause: size_of(0).err().map(|error| error.to_string()).unwrap_or_default(),
    })
}

/// Fails if the run's own calibration is for another size.
pub fn check_calibration(run: &Run, actual: Size) -> Result<(), Error> {
    match run.calibration.lens.map(|lens| lens.size).filter(|&calibrated| calibrated != actual) {
        Some(calibrated) => Err(Error::CalibrationSize {
            calibration: run.lens_source.clone(),
            calibrated,
            run: run.name.clone(),
            actual,
        }),
        None => Ok(()),
    }
}
