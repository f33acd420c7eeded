//! Feeds messages to the tracker. It knows nothing of DDS.

use crate::Parameters;
use crate::inputs::{Event, Picture};
use hereabouts::timeline::{Reach, SECOND, nanoseconds, seconds};
use hereabouts::{Answer, Calibration, Estimate, Map, Mount, Tracker, pose};
use hereabouts_recordings::ros::messages::{CameraInfo, PoseWithCovarianceStamped, TfMessage};
use hereabouts_recordings::ros::{Transforms, frame_name};
use std::time::{Duration, Instant};

/// A picture waits this long for odometry to reach its stamp, or for the calibration that is on offer.
const PATIENCE: Duration = Duration::from_millis(250);
const HISTORY: i64 = 10 * SECOND;

pub struct Localizer {
    pub tracker: Tracker,
    parameters: Parameters,
    /// What the command line gives, which overrules the topics.
    given: Calibration,
    transforms: Transforms,
    info: Option<CameraInfo>,
    first_mount: Option<Mount>,
    /// The oldest picture that waits for odometry, and the newest. Any between are dropped.
    waiting: [Option<(Picture, Instant)>; 2],
    /// The latest stamp of each stream, and when it came.
    pub odometry: Option<(i64, Instant)>,
    pub pictures: Option<(i64, Instant)>,
    pub calibrations: Option<Instant>,
    pub skipped: u64,
    /// What went wrong since this was last emptied.
    pub troubles: Vec<String>,
}

impl Localizer {
    pub fn new(map: &Map, given: Calibration, parameters: Parameters) -> Self {
        let (transforms, info, first_mount, waiting, odometry, pictures, calibrations, skipped, troubles) =
            Default::default();
        Self {
            tracker: Tracker::new(map, given),
            parameters,
            given,
            transforms,
            info,
            first_mount,
            waiting,
            odometry,
            pictures,
            calibrations,
            skipped,
            troubles,
        }
    }

    pub fn take(&mut self, event: Event) {
        match event {
            Event::Transforms { message, is_static } => self.take_transforms(message, is_static),
            Event::Hint(hint) => self.take_hint(&hint),
            Event::Calibration(info) => (self.info, self.calibrations) = (Some(*info), Some(Instant::now())),
            Event::Malformed(topic) => self.troubles.push(format!("a message on {topic} is malformed, and is dropped")),
            Event::Picture(picture) => {
                let time = self.time_of(&picture);
                if self.pictures.replace((time, Instant::now())).is_some_and(|(before, _)| time < before - SECOND) {
                    self.troubles.push("the camera's clock jumped back".into());
                    self.waiting = [None, None];
                }
                let place = usize::from(self.waiting[0].is_some());
                self.skipped += u64::from(self.waiting[place].replace((picture, Instant::now())).is_some());
            }
        }
    }

    /// Tracks the newest picture that is ready, if any is. Returns its capture time with the answer.
    pub fn work(&mut self, topic: &str, expects_calibration: bool) -> Option<(i64, Answer)> {
        let is_ready = |(picture, came): &(Picture, Instant)| {
            let has_odometry = self
                .odometry
                .is_none_or(|(time, heard)| time >= self.time_of(picture) || heard.elapsed() > 4 * PATIENCE);
            came.elapsed() > PATIENCE || has_odometry && (self.info.is_some() || !expects_calibration)
        };
        let place = self.waiting.iter().rposition(|waiting| waiting.as_ref().is_some_and(is_ready))?;
        let (picture, _) = self.waiting[place].take()?;
        self.skipped += u64::from(self.waiting[0].take().is_some());
        self.waiting.swap(0, 1);

        let (time, camera) = (self.time_of(&picture), frame_name(&picture.header().frame_id));
        let lens =
            match self.info.as_ref().filter(|_| self.given.lens.is_none()).map(|info| info.lens(topic)).transpose() {
                Ok(lens) => self.given.lens.or(lens.flatten()),
                Err(problem) => {
                    self.troubles
                        .push(format!("the camera's calibration cannot be used, so neither can its images: {problem}"));
                    return None;
                }
            };
        let on_robot = self
            .transforms
            .on_robot(self.base(), camera, time)
            .filter(|_| self.given.mount.is_none() && camera != self.base());
        let mount = on_robot.map(|base_from_optical| Mount { base_from_optical });
        if mount.is_none() && self.given.mount.is_none() {
            let (base, lost) = (self.base(), self.first_mount.is_some());
            let outcome = if lost { "its images are dropped" } else { "the map's own mount is used" };
            self.troubles
                .push(format!("no transform leads from {base} to the camera's frame {camera:?}, so {outcome}"));
            if lost {
                return None;
            }
        }
        self.first_mount = self.first_mount.or(mount);
        self.tracker.set_calibration(Calibration { lens, mount: self.given.mount.or(self.first_mount) });
        self.tracker.set_head(mount.filter(|&mount| Some(mount) != self.first_mount));
        let answer = self.tracker.track_read(seconds(time), |wanted, image| picture.decode(wanted, image));
        self.troubles.extend(answer.detail.iter().map(|detail| format!("an image cannot be used: {detail}")));
        Some((time, answer))
    }

    pub fn base(&self) -> &str {
        match frame_name(&self.parameters.base_frame_id) {
            "" if self.transforms.frames().any(|frame| frame == "base_footprint") => "base_footprint",
            "" => "base_link",
            given => given,
        }
    }

    fn time_of(&self, picture: &Picture) -> i64 {
        picture.header().stamp.nanoseconds().saturating_add(nanoseconds(self.parameters.camera_time_offset))
    }

    fn take_transforms(&mut self, message: TfMessage, is_static: bool) {
        let odom = frame_name(&self.parameters.odom_frame_id).to_owned();
        // What lies above odometry is this node's own output, or another localizer's.
        for stamped in message.transforms.iter().filter(|stamped| frame_name(&stamped.child_frame_id) != odom) {
            let (time, child, is_odometry) = (
                stamped.header.stamp.nanoseconds(),
                &stamped.child_frame_id,
                frame_name(&stamped.header.frame_id) == odom,
            );
            let Some(parent_from_child) = stamped.transform.checked() else {
                self.troubles.push(format!("a transform to {child} holds NaN or no rotation, and is dropped"));
                continue;
            };
            if self
                .transforms
                .timeline(frame_name(child))
                .and_then(|line| line.range())
                .is_some_and(|[_, last]| time < last - SECOND)
            {
                self.transforms.forget_motion();
            }
            self.transforms.insert(&stamped.header.frame_id, child, time, parent_from_child, is_static);
            self.transforms.forget_before(child, time - HISTORY);
            if let Some(odom_from_base) =
                is_odometry.then(|| self.transforms.lookup(&odom, self.base(), time, |_| Reach::MOTION)).flatten()
            {
                if !self.tracker.add_odometry(seconds(time), pose::flattened(&odom_from_base)) {
                    self.troubles.push("odometry jumped, or its clock did".into());
                }
                self.odometry = Some((time, Instant::now()));
            }
        }
    }

    fn take_hint(&mut self, hint: &PoseWithCovarianceStamped) {
        let in_map = frame_name(&hint.header.frame_id) == frame_name(&self.parameters.global_frame_id);
        let Some(map_from_base) = hint.pose.checked().filter(|_| in_map) else {
            return self
                .troubles
                .push(format!("an initial pose is not a pose in {}, and is dropped", self.parameters.global_frame_id));
        };
        // A hand-placed guess is never better than this, whatever it claims.
        let mut estimate = Estimate { map_from_base, covariance: Default::default(), inliers: 0 };
        for (axis, least) in [0.3, 0.3, 0.05, 0.1, 0.1, 0.2].into_iter().enumerate() {
            estimate.covariance[(axis, axis)] = f64::max(least * least, hint.covariance[axis][axis]).min(100.0);
        }
        self.tracker.suggest(&estimate);
    }
}
