//! Answers one image at a time, by any method.

use crate::site::{Site, TaughtRun};
use crate::{Answer, Map, rooms};
use hereabouts_core::{
    Answerer, Calibration, Camera, Channels, Estimate, Image, ImageError, Mount, Query, Refusal, Size, Verdict,
};
use hereabouts_recordings::{decode_image, read_image};
use std::path::Path;

/// Locates one camera's images in one map. It keeps its buffers between images, so make one for each thread and reuse
/// it. No answer depends on an earlier one.
pub struct Locator {
    pub(crate) map: Map,
    pub(crate) calibration: Calibration,
    head: Option<Mount>,
    answerer: Box<dyn Answerer>,
    decoded: Image,
}

impl Locator {
    /// What `calibration` leaves out is taken from the map's own camera.
    pub fn new(map: &Map, calibration: Calibration) -> Self {
        Self {
            map: map.clone(),
            calibration,
            head: None,
            answerer: map.model.clone().answerer(),
            decoded: Image::default(),
        }
    }

    /// For a camera on a moving head: where it sits for the next images, as [`Frame::mount`](crate::Frame::mount).
    pub fn set_head(&mut self, mount: Option<Mount>) {
        self.head = mount;
    }

    /// Answers decoded pixels.
    pub fn locate(&mut self, image: &Image) -> Answer {
        let verdict = self.verdict(image, None);
        self.conclude(verdict)
    }

    /// The camera that an image of this size is taken to be from, for methods that model one.
    pub(crate) fn camera(&self, size: Size) -> Option<Camera> {
        let taught = closest_run(&self.map.site, &self.calibration, size);
        let mut camera = taught.and_then(|taught| Some(camera_for(&self.calibration, taught, taught.camera?, size)));
        if let (Some(camera), Some(now)) = (&mut camera, self.head) {
            // What teaching corrected is taken to lie in the camera's own fixing, which turns with the head.
            let usual = self.calibration.mount.unwrap_or(camera.mount);
            camera.mount.base_from_optical =
                now.base_from_optical * usual.base_from_optical.inv_mul(&camera.mount.base_from_optical);
        }
        camera
    }

    /// The method's own finding, and more on a refusal where there is more to say.
    pub(crate) fn verdict(&mut self, image: &Image, prior: Option<&Estimate>) -> (Verdict, Option<String>) {
        let site = &self.map.site;
        let taught = closest_run(site, &self.calibration, image.size());
        if taught.is_none() && self.map.method.gives_poses() {
            return unusable(Refusal::WrongSize, format!("the image is {}", image.size()));
        }
        let camera = self.camera(image.size());
        let mount_height_known =
            self.calibration.mount.is_none() || taught.is_some_and(|taught| taught.mount_height_known);
        (self.answerer.answer(&Query { image, camera: camera.as_ref(), mount_height_known, prior }), None)
    }

    fn conclude(&self, (verdict, detail): (Verdict, Option<String>)) -> Answer {
        let site = &self.map.site;
        let outcome = verdict.candidates.and_then(|candidates| match <[Estimate; 1]>::try_from(candidates) {
            Ok([only]) => Ok(only),
            Err(none) if none.is_empty() => Err(Refusal::Unrecognised),
            Err(_) => Err(Refusal::Ambiguous),
        });
        let room = match &outcome {
            Ok(estimate) => rooms::by_pose(site, estimate),
            Err(_) => rooms::by_scores(site, &verdict.room_scores),
        };
        Answer { image_refused: outcome.as_ref().err().copied(), outcome, room, detail }
    }

    /// Answers a JPEG, PNG, PNM or BMP file.
    pub fn locate_file(&mut self, path: impl AsRef<Path>) -> Answer {
        self.locate_read(|wanted, image| read_image(path.as_ref(), wanted, image))
    }

    /// Answers the bytes of such a file.
    pub fn locate_encoded(&mut self, bytes: &[u8]) -> Answer {
        self.locate_read(|wanted, image| decode_image(bytes, wanted, image))
    }

    /// Answers the image that `read` supplies. It is told the channels that are of use.
    pub fn locate_read(&mut self, read: impl FnOnce(Channels, &mut Image) -> Result<(), ImageError>) -> Answer {
        let verdict = self.verdict_of_read(read, None);
        self.conclude(verdict)
    }

    pub(crate) fn verdict_of_read(
        &mut self,
        read: impl FnOnce(Channels, &mut Image) -> Result<(), ImageError>,
        prior: Option<&Estimate>,
    ) -> (Verdict, Option<String>) {
        let mut image = std::mem::take(&mut self.decoded);
        let verdict = match read(self.map.model.channels(), &mut image) {
            Ok(()) => self.verdict(&image, prior),
            Err(cause) => unusable(Refusal::Unreadable, cause),
        };
        self.decoded = image;
        verdict
    }
}

fn unusable(refusal: Refusal, detail: impl ToString) -> (Verdict, Option<String>) {
    (Verdict { candidates: Err(refusal), room_scores: Vec::new() }, Some(detail.to_string()))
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
