//! Poses over time.

use crate::{Pose, pose};

/// Nanoseconds in a second.
pub const SECOND: i64 = 1_000_000_000;

/// Seconds as nanoseconds.
pub fn nanoseconds(seconds: f64) -> i64 {
    (seconds.trunc() as i64).saturating_mul(SECOND).saturating_add((seconds.fract() * SECOND as f64).round() as i64)
}

/// Nanoseconds as seconds.
pub fn seconds(nanoseconds: i64) -> f64 {
    (nanoseconds / SECOND) as f64 + (nanoseconds % SECOND) as f64 / SECOND as f64
}

/// How far a timeline's poses may be stretched, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The longest gap that is interpolated across.
    pub gap: i64,
    /// How long a pose stands for the times beside it where there is nothing to interpolate to.
    pub hold: i64,
}

impl Reach {
    /// For a source that follows the robot's own motion, such as odometry.
    pub const MOTION: Self = Self { gap: SECOND, hold: SECOND / 25 };
    /// For the slow correction from odometry to the map, which a localizer may update only after the robot has moved.
    pub const CORRECTION: Self = Self { gap: i64::MAX, hold: 2 * SECOND };
}

/// Poses with their times in nanoseconds, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline(Vec<(i64, Pose)>);

impl Timeline {
    /// Adds a pose, in place of any at the same time. It is quick near the end.
    pub fn insert(&mut self, time: i64, pose: Pose) {
        match self.0.binary_search_by_key(&time, |sample| sample.0) {
            Ok(same) => self.0[same].1 = pose,
            Err(place) => self.0.insert(place, (time, pose)),
        }
    }

    /// All of them.
    pub fn samples(&self) -> &[(i64, Pose)] {
        &self.0
    }

    /// The first time and the last.
    pub fn range(&self) -> Option<[i64; 2]> {
        Some([self.0.first()?.0, self.0.last()?.0])
    }

    /// Drops the poses from before `time`, but for the last of them.
    pub fn forget_before(&mut self, time: i64) {
        self.0.drain(..self.0.partition_point(|sample| sample.0 < time).saturating_sub(1));
    }

    /// The pose at a time, if that is within reach.
    pub fn at(&self, time: i64, reach: Reach) -> Option<Pose> {
        let next = self.0.partition_point(|sample| sample.0 < time);
        let (before, after) = (next.checked_sub(1).map(|last| &self.0[last]), self.0.get(next));
        if let Some(((start, from), (end, to))) =
            before.zip(after).filter(|(a, b)| b.0.abs_diff(a.0) <= reach.gap as u64)
        {
            return Some(pose::between(from, to, time.abs_diff(*start) as f64 / end.abs_diff(*start) as f64));
        }
        let nearest = before.into_iter().chain(after).min_by_key(|sample| sample.0.abs_diff(time))?;
        (nearest.0.abs_diff(time) <= reach.hold as u64).then_some(nearest.1)
    }
}

impl FromIterator<(i64, Pose)> for Timeline {
    /// In any order. Of those at one time, the first is kept.
    fn from_iter<Samples: IntoIterator<Item = (i64, Pose)>>(samples: Samples) -> Self {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by_key(|sample| sample.0);
        samples.dedup_by_key(|sample| sample.0);
        Self(samples)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn poses_are_interpolated_the_short_way_round_but_not_across_a_gap() {
        let start = 1_800_000_000 * SECOND;
        let line = Timeline::from_iter(
            [(SECOND, 2.0, -3.0), (0, 1.0, 3.0), (5 * SECOND, 9.0, 0.0)]
                .map(|(time, x, yaw)| (start + time, pose::planar(x, 0.0, yaw))),
        );
        let (metres, radians) = pose::gap(
            &line.at(start + SECOND / 2, Reach::MOTION).unwrap(),
            &pose::planar(1.5, 0.0, std::f64::consts::PI),
        );
        assert!(metres < 1e-9 && radians < 1e-6);
        assert_eq!([-SECOND, 3 * SECOND, 6 * SECOND].map(|time| line.at(start + time, Reach::MOTION)), [None; 3]);
        assert_eq!(line.at(start + 6 * SECOND, Reach::CORRECTION), Some(pose::planar(9.0, 0.0, 0.0)));
    }
}
