//! Follows a robot from image to image, with its odometry if it has any.

mod belief;
mod beliefs;
mod room_filter;

use crate::{Answer, Error, Locator, Map, batch, rooms, synchronise};
use belief::Step;
use beliefs::Beliefs;
use hereabouts_core::timeline::{Reach, SECOND, Timeline, nanoseconds, seconds};
use hereabouts_core::{
    Calibration, Channels, Estimate, Frame, Image, ImageError, Mount, Pose, Progress, Refusal, Run, pose, stats,
};
use room_filter::RoomFilter;
use std::collections::VecDeque;

/// Odometry is kept this long, so an image may be this late.
const HISTORY: i64 = 10 * SECOND;
/// A stamp this far before its stream's last means that the clock has jumped back.
const JUMP_BACK: i64 = SECOND;
/// Odometry that moves further at once than this, plus this speed, has been restarted: metres, then radians.
const MAX_STEP: [[f64; 2]; 2] = [[0.5, 5.0], [1.0, 10.0]];
/// Frames without times are taken to be this far apart.
const USUAL_FRAME_S: f64 = 0.2;
const UNTIMED_FIXES: usize = 20;

/// Fuses one camera's images with odometry, by an extended Kalman filter over any method's fixes.
///
/// Times are in seconds, on one clock. Each image is fused at its own capture time, however late it comes.
///
/// ```no_run
/// # use hereabouts::{Calibration, Image, Map, Tracker, pose};
/// # let (map, image) = (Map::open("site.map")?, Image::default());
/// let mut tracker = Tracker::new(&map, Calibration::default());
/// tracker.add_odometry(10.00, pose::planar(0.0, 0.0, 0.0));
/// tracker.add_odometry(10.10, pose::planar(0.03, 0.0, 0.0));
/// let at_capture = tracker.track(10.02, &image);
/// let now = tracker.estimate_at(10.10);
/// # Ok::<(), hereabouts::Error>(())
/// ```
pub struct Tracker {
    locator: Locator,
    beliefs: Beliefs,
    room: RoomFilter,
    odometry: Timeline,
    /// The time that the beliefs are for, and odometry's pose then.
    time: Option<i64>,
    odom_from_base: Option<Pose>,
    /// The latest fixes of frames without times, which show how far apart such frames are.
    untimed: VecDeque<Pose>,
}

impl Tracker {
    /// What `calibration` leaves out is taken from the map's own camera.
    pub fn new(map: &Map, calibration: Calibration) -> Self {
        let (locator, beliefs) = (Locator::new(map, calibration), Beliefs::new(map.pose_kind()));
        Self {
            locator,
            beliefs,
            room: RoomFilter::default(),
            odometry: Timeline::default(),
            time: None,
            odom_from_base: None,
            untimed: VecDeque::new(),
        }
    }

    /// Takes another calibration for the images from now on.
    pub fn set_calibration(&mut self, calibration: Calibration) {
        self.locator.calibration = calibration;
    }

    /// See [`Locator::set_head`].
    pub fn set_head(&mut self, mount: Option<Mount>) {
        self.locator.set_head(mount);
    }

    /// Takes a pose by odometry. Returns false if odometry has jumped, or gone back in time, and so starts afresh.
    pub fn add_odometry(&mut self, time_s: f64, odom_from_base: Pose) -> bool {
        if !(time_s + odom_from_base.translation.vector.sum() + odom_from_base.rotation.coords.sum()).is_finite() {
            return true;
        }
        let time = nanoseconds(time_s);
        let continues = self.odometry.samples().last().is_none_or(|(before, last)| {
            let ((metres, radians), waited) =
                (pose::gap(last, &odom_from_base), seconds(time.saturating_sub(*before)).abs());
            time >= before.saturating_sub(JUMP_BACK)
                && [metres, radians].iter().zip(MAX_STEP).all(|(moved, [most, speed])| *moved < most + speed * waited)
        });
        if !continues {
            (self.odometry, self.odom_from_base) = (Timeline::default(), None);
        }
        self.odometry.insert(time, odom_from_base);
        if self.odometry.range().is_some_and(|[first, _]| first < time.saturating_sub(2 * HISTORY)) {
            self.odometry.forget_before(time - HISTORY);
        }
        continues
    }

    /// Forgets where the robot is, and takes a hint that the first fix to agree with it will confirm.
    pub fn suggest(&mut self, hint: &Estimate) {
        self.beliefs.suggest(hint);
        (self.time, self.odom_from_base) = (None, None);
    }

    /// Where the robot was when this image was taken. Odometry up to that time should have been added.
    ///
    /// A pose with no inliers from a method that counts them has been carried on by odometry alone.
    pub fn track(&mut self, time_s: f64, image: &Image) -> Answer {
        self.advance(time_s);
        let verdict = self.locator.verdict(image, self.beliefs.prior().as_ref());
        self.conclude(time_s, verdict)
    }

    /// As [`Self::track`], for the image that `read` supplies. It is told the channels that are of use.
    pub fn track_read(
        &mut self,
        time_s: f64,
        read: impl FnOnce(Channels, &mut Image) -> Result<(), ImageError>,
    ) -> Answer {
        self.advance(time_s);
        let verdict = self.locator.verdict_of_read(read, self.beliefs.prior().as_ref());
        self.conclude(time_s, verdict)
    }

    /// As [`Self::track_read`], with the frame's own time, odometry and head.
    pub fn track_frame(
        &mut self,
        frame: &Frame,
        read: impl FnOnce(Channels, &mut Image) -> Result<(), ImageError>,
    ) -> Answer {
        let time_s = frame.time.unwrap_or_else(|| self.time.map_or(0.0, seconds) + USUAL_FRAME_S);
        frame.odom_from_base.map(|odom_from_base| self.add_odometry(time_s, odom_from_base));
        self.set_head(frame.mount);
        self.advance(time_s);
        let verdict = self.locator.verdict_of_read(read, self.beliefs.prior().as_ref());
        if let (None, Ok([only])) = (frame.time, verdict.0.candidates.as_deref()) {
            self.untimed.push_front(only.map_from_base);
            self.untimed.truncate(UNTIMED_FIXES);
        }
        self.conclude(time_s, verdict)
    }

    /// The pose at any time near the last image's, carried there by odometry.
    pub fn estimate_at(&self, time_s: f64) -> Result<Estimate, Refusal> {
        let mut beliefs = self.beliefs.clone();
        beliefs.predict(self.step_to(nanoseconds(time_s)));
        beliefs.outcome()
    }

    /// What takes odometry's poses into the map, unless the robot is lost by the time of the latest of them.
    pub fn map_from_odom(&self) -> Option<Pose> {
        let (&(time, odom_from_base), _) = self.odometry.samples().last().zip(self.odom_from_base)?;
        Some(
            pose::flattened(&self.estimate_at(seconds(time)).ok()?.map_from_base)
                * pose::flattened(&odom_from_base).inverse(),
        )
    }

    fn step_to(&self, time: i64) -> Step {
        let odometry =
            self.odom_from_base.zip(self.odometry.at(time, Reach::MOTION)).map(|(before, now)| before.inv_mul(&now));
        let gaps = self.untimed.iter().zip(self.untimed.iter().skip(1)).map(|(a, b)| <[f64; 2]>::from(pose::gap(a, b)));
        let doubt = [0, 1].map(|kind| stats::quantile(gaps.clone().map(|gap| gap[kind]), 0.7).unwrap_or(0.0));
        Step { doubt, seconds: self.time.map_or(0.0, |before| seconds(time.saturating_sub(before))), odometry }
    }

    fn advance(&mut self, time_s: f64) {
        let time = nanoseconds(time_s);
        let step = self.step_to(time);
        // An image that is out of order is fused as any other, so long as odometry leads back to it.
        if step.seconds < -seconds(JUMP_BACK) && step.odometry.is_none() {
            (self.beliefs, self.room) = (Beliefs::new(self.locator.map.pose_kind()), RoomFilter::default());
        }
        self.beliefs.predict(step);
    }

    fn conclude(&mut self, time_s: f64, (verdict, detail): (hereabouts_core::Verdict, Option<String>)) -> Answer {
        let (time, site) = (nanoseconds(time_s), &self.locator.map.site);
        let waited = self.step_to(time).seconds.abs();
        (self.time, self.odom_from_base) = (Some(time), self.odometry.at(time, Reach::MOTION));
        verdict.candidates.iter().for_each(|candidates| self.beliefs.observe(candidates));
        let image_refused = verdict.candidates.err();
        let outcome = match (self.beliefs.outcome(), image_refused) {
            (Err(_), Some(refusal)) if !self.locator.map.method.gives_poses() || detail.is_some() => Err(refusal),
            (outcome, _) => outcome,
        };
        let room = match &outcome {
            Ok(estimate) => rooms::by_pose(site, estimate),
            Err(_) => self.room.update(site, waited, &verdict.room_scores),
        };
        if outcome.is_ok() {
            self.room.settle(site, room.as_ref());
        }
        Answer { outcome, room, detail, image_refused }
    }
}

/// Tracks through a run's frames in order. It is an error if there are images, but the calibration fits none of them.
pub fn track_run(map: &Map, run: &Run, progress: &dyn Progress) -> Result<Vec<Answer>, Error> {
    let (run, mut tracker) = (&synchronise(run, progress), Tracker::new(map, run.calibration));
    progress.begin("Tracking", run.frames.len());
    let each = |(index, frame)| tracker.track_frame(frame, |wanted, image| run.images.read(index, wanted, image));
    let answers = Vec::from_iter(run.frames.iter().enumerate().map(each).inspect(|_| progress.step()));
    batch::check_sizes(map, run, &answers).map(|()| answers)
}
