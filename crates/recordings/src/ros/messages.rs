//! The messages that are read and written, with ROS 2's own names and order of fields.
#![allow(missing_docs)]

use crate::Problem;
use hereabouts_core::timeline::SECOND;
use hereabouts_core::{FloorPlan, Lens, Occupancy, Size};
use nalgebra::UnitQuaternion;
use serde::{Deserialize, Serialize};

/// Nothing indoors is further than this from a frame's origin, even in UTM coordinates.
const MAX_METRES: f64 = 1e8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Time {
    pub sec: i32,
    pub nanosec: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub stamp: Time,
    pub frame_id: String,
}

/// A `Pose` or a `Transform`, which are laid out alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: [f64; 3],
    /// x, y, z, w.
    pub orientation: [f64; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransformStamped {
    pub header: Header,
    pub child_frame_id: String,
    pub transform: Pose,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TfMessage {
    pub transforms: Vec<TransformStamped>,
}

/// Also the start of a `PoseWithCovarianceStamped`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseStamped {
    pub header: Header,
    pub pose: Pose,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseWithCovarianceStamped {
    pub header: Header,
    pub pose: Pose,
    pub covariance: [[f64; 6]; 6],
}

/// An `Odometry` starts as a `TransformStamped` does, and nothing after that is needed.
pub type Odometry = TransformStamped;

/// `Data` is borrowed bytes or owned ones, or `()` to read no further.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image<Data> {
    pub header: Header,
    pub height: u32,
    pub width: u32,
    pub encoding: String,
    pub is_bigendian: u8,
    pub step: u32,
    pub data: Data,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompressedImage<Data> {
    pub header: Header,
    pub format: String,
    pub data: Data,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CameraInfo {
    pub header: Header,
    pub height: u32,
    pub width: u32,
    pub distortion_model: String,
    pub d: Vec<f64>,
    pub k: [f64; 9],
    pub r: [f64; 9],
    pub p: [f64; 12],
    pub binning: [u32; 2],
    /// The region of interest's x and y offsets, height and width.
    pub roi: [u32; 4],
    pub do_rectify: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OccupancyGrid<Data> {
    pub header: Header,
    pub map_load_time: Time,
    pub resolution: f32,
    pub width: u32,
    pub height: u32,
    pub origin: Pose,
    pub data: Data,
}

impl Time {
    pub fn nanoseconds(self) -> i64 {
        i64::from(self.sec) * SECOND + i64::from(self.nanosec)
    }

    pub fn from_nanoseconds(time: i64) -> Self {
        Self { sec: time.div_euclid(SECOND) as i32, nanosec: time.rem_euclid(SECOND) as u32 }
    }
}

impl Pose {
    /// `None` if it holds a NaN, or its quaternion is far from a rotation.
    pub fn checked(&self) -> Option<hereabouts_core::Pose> {
        let quaternion = nalgebra::Quaternion::from(self.orientation);
        let sound = self.position.iter().all(|value| value.abs() < MAX_METRES) && (quaternion.norm() - 1.0).abs() < 0.1;
        sound
            .then(|| hereabouts_core::Pose::from_parts(self.position.into(), UnitQuaternion::new_normalize(quaternion)))
    }
}

impl From<&hereabouts_core::Pose> for Pose {
    fn from(pose: &hereabouts_core::Pose) -> Self {
        Self { position: pose.translation.into(), orientation: pose.rotation.coords.into() }
    }
}

impl CameraInfo {
    /// The lens of the images on a topic, after any cropping and binning. `None` for an uncalibrated camera's zeros.
    ///
    /// By ROS's convention a topic named `image_rect` has no distortion left, and takes the projection matrix.
    pub fn lens(&self, topic: &str) -> Result<Option<Lens>, Problem> {
        let (rectified, whole) = (topic.contains("image_rect") && self.p[0] != 0.0, [self.width, self.height]);
        let [fx, cx, fy, cy] =
            if rectified { [0, 2, 5, 6].map(|index| self.p[index]) } else { [0, 2, 4, 5].map(|index| self.k[index]) };
        let [left, top, height, width] = self.roi;
        let [width, height] = if width.min(height) > 0 { [width, height] } else { whole }.map(|side| side as usize);
        let (model, coefficients) =
            if rectified { ("", &[][..]) } else { (self.distortion_model.as_str(), &self.d[..]) };
        if [fx, fy] == [0.0; 2] {
            return Ok(None);
        }
        let centre_px = [cx - f64::from(left), cy - f64::from(top)];
        let lens = crate::calibration::lens_of(Size { width, height }, [fx, fy], centre_px, model, coefficients)?;
        let [across, down] = self.binning.map(|binning| binning.max(1) as usize);
        Ok(Some(if across * down > 1 {
            lens.resized(Size { width: (width / across).max(1), height: (height / down).max(1) })
        } else {
            lens
        }))
    }
}

impl OccupancyGrid<&[u8]> {
    /// `None` if its parts do not fit together. The thresholds are those of Nav2's map saver.
    pub fn floor_plan(&self) -> Option<FloorPlan> {
        let (size, origin) =
            (Size { width: self.width as usize, height: self.height as usize }, self.origin.checked()?);
        let occupancy = |&percent: &u8| match percent {
            0..=25 => Occupancy::Free,
            65..=100 => Occupancy::Occupied,
            _ => Occupancy::Unknown,
        };
        (size.area() > 0 && size.area() == self.data.len() && self.resolution > 0.0 && self.resolution.is_finite())
            .then(|| FloorPlan {
                size,
                resolution_m: (f64::from(self.resolution) * 1e7).round() / 1e7,
                origin: [origin.translation.x, origin.translation.y, hereabouts_core::pose::rpy(&origin)[2]],
                cells: self.data.chunks_exact(size.width).rev().flatten().map(occupancy).collect(),
            })
    }
}
