//! What a method says of one image.

use crate::pose::{self, Pose};
use nalgebra::{Matrix6, Vector6};

/// A pose and its uncertainty.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The pose, of the frame that the map was taught in.
    pub map_from_base: Pose,
    /// Over x, y, z and rotation about the map's x, y and z axes, as in ROS.
    pub covariance: Matrix6<f64>,
    /// How many image points bear it out; 0 for methods that match none.
    pub inliers: usize,
}

impl Estimate {
    /// The variance of the yaw angle, which on a pitched body also follows turns about x and y.
    pub fn yaw_variance(&self) -> f64 {
        let [_, pitch, yaw] = pose::rpy(&self.map_from_base);
        let by_pose = Vector6::new(0.0, 0.0, 0.0, pitch.tan() * yaw.cos(), pitch.tan() * yaw.sin(), 1.0);
        by_pose.dot(&(self.covariance * by_pose))
    }
}

/// Why an image gets no pose. Displays as plain words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum Refusal {
    #[error("the image could not be read")]
    Unreadable,
    #[error("the image's size does not fit the camera's calibration")]
    WrongSize,
    #[error("the image is too dark, plain or blurred to show any detail")]
    Featureless,
    #[error("the image fits no taught place")]
    Unrecognised,
    #[error("too little of the image fits the map to be sure")]
    WeakMatch,
    #[error("the image fits more than one place")]
    Ambiguous,
    #[error("what is in view does not pin the pose down")]
    Uncertain,
    #[error("the map names rooms, and holds no poses")]
    RoomOnly,
    #[error("the image shows no taught room")]
    Unknown,
    #[error("a pose has been found, but no second image has confirmed it yet")]
    Unconfirmed,
    #[error("no image has given a pose, or none for too long")]
    Lost,
}

impl Refusal {
    /// The word in the `status` column.
    pub fn status(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::WrongSize => "wrong_size",
            Self::Featureless => "featureless",
            Self::Unrecognised => "unrecognised",
            Self::WeakMatch => "weak_match",
            Self::Ambiguous => "ambiguous",
            Self::Uncertain => "uncertain",
            Self::RoomOnly => "room_only",
            Self::Unknown => "unknown",
            Self::Unconfirmed => "unconfirmed",
            Self::Lost => "lost",
        }
    }
}

/// A method's finding for one image.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The poses that the image cannot tell apart, best first, or why there is none.
    pub candidates: Result<Vec<Estimate>, Refusal>,
    /// A share from 0 to 1 for each of the lesson's rooms, by looks alone. Empty where the method cannot say.
    pub room_scores: Vec<f64>,
}
