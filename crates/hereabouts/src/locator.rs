//! Answers one image at a time, by any method.

use crate::site::{Site, TaughtRun};
use crate::{Answer, Map, rooms};
use hereabouts_core::{Answerer, Calibration, Camera, Channels, Estimate, Image, ImageError, Query, Refusal, Size};
use hereabouts_recordings::{decode_image, read_image};
use std::path::Path;

/// Locates one camera's images in one map. It keeps its buffers between images, so make one for each thread and reuse
/// it. No answer depends on an earlier one.
pub struct Locator {
    map: Map,
    calibration: Calibration,
    answerer: Box<dyn Answerer>,
    decoded: Image,
}

impl Locator {
    /// What `calibration` leaves out is taken from the map's own camera.
    pub fn new(map: &Map, calibration: Calibration) -> Self {
        Self { map: map.clone(), calibration, answerer: map.model.clone().answerer(), decoded: Image::default() }
    }

    /// Answers decoded pixels.
    pub fn locate(&mut self, image: &Image) -> Answer {
        self.locate_near(image, None)
    }

    /// As [`Self::locate`], but with a prior the search is only near that.
    pub fn locate_near(&mut self, image: &Image, prior: Option<&Estimate>) -> Answer {
        let site = &self.map.site;
        let Some(taught) = closest_run(site, &self.calibration, image.size()) else {
            return Answer::unusable(Refusal::WrongSize, format!("the image is {}", image.size()));
        };
        let camera = taught.camera.map(|found| camera_for(&self.calibration, taught, found, image.size()));
        let mount_height_known = self.calibration.mount.is_none() || taught.mount_height_known;
        let verdict = self.answerer.answer(&Query { image, camera: camera.as_ref(), mount_height_known, prior });
        let outcome = verdict.candidates.and_then(|candidates| match <[Estimate; 1]>::try_from(candidates) {
            Ok([only]) => Ok(only),
            Err(none) if none.is_empty() => Err(Refusal::Unrecognised),
            Err(_) => Err(Refusal::Ambiguous),
        });
        let room = match &outcome {
            Ok(estimate) => rooms::by_pose(site, estimate),
            Err(_) => rooms::by_scores(site, &verdict.room_scores),
        };
        Answer { outcome, room, detail: None }
    }

    /// Answers a JPEG, PNG, PNM or BMP file.
    pub fn locate_file(&mut self, path: impl AsRef<Path>) -> Answer {
        self.locate_read(|wanted, image| read_image(path.as_ref(), wanted, image))
    }

    /// Answers the bytes of such a file.
    pub fn locate_encoded(&mut self, bytes: &[u8]) -> Answer {
        self.locate_read(|wanted, image| decode_image(bytes, wanted, image))
    }

    pub(crate) fn locate_read(&mut self, read: impl FnOnce(Channels, &mut Image) -> Result<(), ImageError>) -> Answer {
        let mut image = std::mem::take(&mut self.decoded);
        let answer = match read(self.map.model.channels(), &mut image) {
            Ok(()) => self.locate(&image),
            Err(cause) => Answer::unusable(Refusal::Unreadable, cause),
        };
        self.decoded = image;
        answer
    }
}

/// The taught run whose camera is most like the query's. `None` if no known lens fits an image of this size.
fn closest_run<'a>(site: &'a Site, own: &Calibration, size: Size) -> Option<&'a TaughtRun> {
    let fits = |run: &&TaughtRun| own.lens.map_or(run.image_size.has_shape_of(size), |lens| lens.size == size);
    let differences = |run: &&TaughtRun| {
        (
            own.lens.is_some() && own.lens != run.given.lens,
            own.mount.is_some() && own.mount != run.given.mount,
            run.image_size != size,
        )
    };
    site.runs.iter().filter(fits).min_by_key(differences)
}

/// The very calibration that teaching was given stands for the same camera, so it gets the refined one.
fn camera_for(own: &Calibration, taught: &TaughtRun, found: Camera, size: Size) -> Camera {
    Camera {
        lens: own.lens.filter(|&lens| Some(lens) != taught.given.lens).unwrap_or(found.lens).resized(size),
        mount: own.mount.filter(|&mount| Some(mount) != taught.given.mount).unwrap_or(found.mount),
    }
}
