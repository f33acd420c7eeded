//! A run's image size, and whether its calibration is for that.

use crate::Error;
use hereabouts_core::{Channels, Image, Run, Size};

/// The size that most of a few images have.
pub fn usual(run: &Run) -> Result<Size, Error> {
    run.usual_size().ok_or_else(|| Error::NoImages {
        run: run.name.clone(),
        image: run.frames.first().map(|frame| frame.image.clone()).unwrap_or_default(),
        cause: run
            .images
            .read(0, Channels::Grey, &mut Image::default())
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default(),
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
