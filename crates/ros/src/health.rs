//! Says how the node is doing, in the log and as diagnostics.

use crate::arguments::Arguments;
use crate::inputs::Inputs;
use crate::localizer::Localizer;
use crate::outputs::Status;
use hereabouts::{Answer, Refusal};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A stream is silent after this long.
const SILENCE: Duration = Duration::from_secs(2);
const REPORT_EVERY: Duration = Duration::from_secs(1);
/// The log has each line at most this often, and a trouble stays in the diagnostics this long.
const REPEAT: Duration = Duration::from_secs(10);
const MAX_TROUBLES: usize = 50;
const BUFFER_ADVICE: &str = "its camera_info does come, so large best-effort images are likely overflowing the receive buffer; \
    run `sudo sysctl -w net.core.rmem_max=8388608` and restart, or use the compressed topic, or publish reliably";
const WELL: u8 = 0;
const WARNING: u8 = 1;
const ERROR: u8 = 2;

pub struct Health<'a> {
    name: String,
    odom: String,
    gives_poses: bool,
    tell: &'a dyn Fn(&str),
    began: Instant,
    latest: Option<Answer>,
    tracked: u64,
    reported: Option<(Instant, String)>,
    /// When each line was last logged, and whether it was a trouble.
    told: BTreeMap<String, (Instant, bool)>,
}

impl<'a> Health<'a> {
    pub fn new(arguments: &Arguments, gives_poses: bool, tell: &'a dyn Fn(&str)) -> Self {
        let (name, odom) = (format!("{}: localization", arguments.name), arguments.parameters.odom_frame_id.clone());
        Self {
            name,
            odom,
            gives_poses,
            tell,
            began: Instant::now(),
            latest: None,
            tracked: 0,
            reported: None,
            told: BTreeMap::new(),
        }
    }

    pub fn note(&mut self, answer: &Answer) {
        (self.latest, self.tracked) = (Some(answer.clone()), self.tracked + 1);
    }

    /// The diagnostics, if they have changed or are due.
    pub fn check(&mut self, inputs: &Inputs, localizer: &mut Localizer) -> Option<Status> {
        self.told.retain(|_, (when, _)| when.elapsed() < REPEAT);
        let troubled = !localizer.troubles.is_empty();
        localizer.troubles.drain(..).for_each(|trouble| self.log(format!("warning: {trouble}"), true));
        let (level, message) = self.state(inputs, localizer);
        let changed = self.reported.as_ref().is_none_or(|(_, before)| *before != message);
        if changed || level == ERROR {
            self.log(if level == WELL { message.clone() } else { format!("warning: {message}") }, false);
        }
        if !changed && !troubled && self.reported.as_ref().is_some_and(|(when, _)| when.elapsed() < REPORT_EVERY) {
            return None;
        }
        self.reported = Some((Instant::now(), message.clone()));
        let answer = self.latest.as_ref();
        let values = [
            ("status", answer.map(|answer| answer.status().into())),
            ("image", answer.and_then(|answer| answer.image_refused).map(|refusal| refusal.to_string())),
            (
                "inliers",
                answer.and_then(|answer| answer.outcome.as_ref().ok()).map(|estimate| estimate.inliers.to_string()),
            ),
            ("room", answer.and_then(|answer| answer.room.clone()).map(|room| room.name)),
            ("frames tracked", Some(self.tracked.to_string())),
            ("frames skipped", Some(localizer.skipped.to_string())),
        ];
        let troubles = self
            .told
            .iter()
            .filter(|(_, (_, is_trouble))| *is_trouble)
            .map(|(line, _)| ("trouble", Some(line.clone())));
        let values = values.into_iter().chain(troubles).filter_map(|(key, value)| Some((key.into(), value?))).collect();
        Some(Status {
            level,
            name: self.name.clone(),
            message,
            hardware_id: inputs.camera.as_ref().map(|camera| camera.name.clone()).unwrap_or_default(),
            values,
        })
    }

    fn state(&self, inputs: &Inputs, localizer: &Localizer) -> (u8, String) {
        let is_silent = |heard: Option<Instant>| heard.unwrap_or(self.began).elapsed() > SILENCE;
        let camera = match &inputs.camera {
            None if is_silent(None) => return (ERROR, inputs.lack.clone()),
            None => return (WARNING, "looking for the camera".into()),
            Some(camera) => camera,
        };
        if is_silent(localizer.pictures.map(|(_, came)| came)) {
            let overflows =
                !camera.service.reliable && localizer.calibrations.is_some() && !is_silent(localizer.calibrations);
            return (
                ERROR,
                format!(
                    "no images come on {}; {}",
                    camera.name,
                    if overflows { BUFFER_ADVICE } else { "check the camera" }
                ),
            );
        }
        match self.latest.as_ref().map(|answer| (&answer.outcome, answer.image_refused)) {
            None => (WARNING, format!("waiting for an image on {}", camera.name)),
            Some((Ok(_), _)) if is_silent(localizer.odometry.map(|(_, came)| came)) => (
                WARNING,
                format!(
                    "tracking, but no transform leads from {} to {}, so none is published",
                    self.odom,
                    localizer.base()
                ),
            ),
            Some((Ok(_), _)) => (WELL, format!("tracking, with the images on {}", camera.name)),
            Some((Err(Refusal::RoomOnly), _)) if !self.gives_poses => (WELL, Refusal::RoomOnly.to_string()),
            Some((Err(refusal), of_image)) => {
                let reason = of_image
                    .filter(|of_image| of_image != refusal)
                    .map(|of_image| format!(": {of_image}"))
                    .unwrap_or_default();
                (WARNING, format!("no pose ({}): {refusal}{reason}", refusal.status()))
            }
        }
    }

    fn log(&mut self, line: String, is_trouble: bool) {
        if self.told.len() < MAX_TROUBLES && !self.told.contains_key(&line) {
            (self.tell)(&line);
            self.told.insert(line, (Instant::now(), is_trouble));
        }
    }
}
