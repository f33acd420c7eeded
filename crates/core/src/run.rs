//! A run: anything that yields frames.

use crate::timeline::nanoseconds;
use crate::{Calibration, Channels, FloorPlan, Image, ImageError, Outline, Pose, PoseKind, Size};
use crate::{Mount, TeachError, pose, stats};
use std::sync::Arc;

/// A mount that stays within this many metres and radians is fixed.
const STILL_MOUNT: f64 = 1e-3;

/// What was recorded with one image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The image's name, as the run gives it.
    pub image: String,
    /// Capture time in seconds.
    pub time: Option<f64>,
    /// The recorded pose.
    pub map_from_base: Option<Pose>,
    /// The room's label.
    pub room: Option<String>,
    /// The pose by wheel odometry.
    pub odom_from_base: Option<Pose>,
    /// Where the camera sat at this frame, if it is on a moving head. The run's own mount is then that of one frame.
    pub mount: Option<Mount>,
}

impl Frame {
    /// The pose of a base that would put a camera with the run's `usual` mount where this frame's camera was.
    pub fn rigid_pose(&self, usual: Option<Mount>) -> Option<Pose> {
        let head = self.mount.zip(usual).map(|(now, usual)| now.base_from_optical * usual.base_from_optical.inverse());
        self.map_from_base.map(|base| head.map_or(base, |head| base * head))
    }
}

/// Where a robot and its camera were at one time, as far as that is known.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Placement {
    pub map_from_base: Option<Pose>,
    pub odom_from_base: Option<Pose>,
    pub mount: Option<Mount>,
}

/// Poses that were recorded on their own clock, and not with each image.
pub trait Trajectory: Send + Sync {
    /// The placement at a time in nanoseconds.
    fn at(&self, time: i64) -> Placement;
}

/// Supplies a run's images in any order, to several threads at once.
pub trait ImageSource: Send + Sync {
    /// Reads frame `index` into `image`. `wanted` lets a decoder skip work; the result may have other channels.
    fn read(&self, index: usize, wanted: Channels, image: &mut Image) -> Result<(), ImageError>;
}

impl ImageSource for Vec<Image> {
    fn read(&self, index: usize, _: Channels, image: &mut Image) -> Result<(), ImageError> {
        image.clone_from(self.get(index).ok_or_else(|| ImageError::Unreadable(format!("there is no image {index}")))?);
        Ok(())
    }
}

/// Some of another source's images.
struct Selection(Arc<dyn ImageSource>, Vec<usize>);

impl ImageSource for Selection {
    fn read(&self, index: usize, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        self.0.read(self.1.get(index).copied().unwrap_or(usize::MAX), wanted, image)
    }
}

/// Frames from one camera, with what is known of that camera and the site.
#[derive(Clone)]
pub struct Run {
    /// What messages call the run: usually the path of its table or folder.
    pub name: String,
    /// The frames, in order.
    pub frames: Vec<Frame>,
    /// Their images, by the same index.
    pub images: Arc<dyn ImageSource>,
    /// Whose poses the frames hold.
    pub pose_kind: PoseKind,
    /// The camera, as far as it is known.
    pub calibration: Calibration,
    /// What messages call the source of the lens: usually a path.
    pub lens_source: String,
    /// The rooms' borders, if known.
    pub outlines: Vec<Outline>,
    /// The floor plan, if known.
    pub floor_plan: Option<FloorPlan>,
    /// What the frames' poses were taken from, for as long as the camera's time offset is not settled.
    pub trajectory: Option<Arc<dyn Trajectory>>,
    /// What was added to each frame's time to find its pose.
    pub time_offset_s: Option<f64>,
    /// Where its parts were found, as labels and plain words.
    pub notes: Vec<(&'static str, String)>,
    /// What was wrong with its files, and was worked around.
    pub warnings: Vec<String>,
    /// What to tell the user if poses are needed and no frame has one.
    pub why_no_poses: Option<String>,
}

impl Run {
    /// A run of base poses, with nothing known of the camera or the site.
    pub fn new(name: impl Into<String>, frames: Vec<Frame>, images: impl ImageSource + 'static) -> Self {
        Self {
            name: name.into(),
            frames,
            images: Arc::new(images),
            pose_kind: PoseKind::Base,
            calibration: Calibration::default(),
            lens_source: "the calibration".into(),
            outlines: Vec::new(),
            floor_plan: None,
            trajectory: None,
            time_offset_s: None,
            notes: Vec::new(),
            warnings: Vec::new(),
            why_no_poses: None,
        }
    }

    /// Takes each frame's pose from a trajectory, at the frame's own time.
    pub fn follow(&mut self, trajectory: Arc<dyn Trajectory>) {
        self.place_frames(&*trajectory, 0.0);
        self.trajectory = Some(trajectory);
    }

    /// Takes them again, at each frame's time plus an offset, and settles that.
    pub fn retimed(mut self, offset_s: f64) -> Self {
        if let Some(trajectory) = self.trajectory.take() {
            self.place_frames(&*trajectory, offset_s);
            self.time_offset_s = Some(offset_s);
        }
        self
    }

    fn place_frames(&mut self, trajectory: &dyn Trajectory, offset_s: f64) {
        for frame in &mut self.frames {
            let placed = frame
                .time
                .map(|time| trajectory.at(nanoseconds(time).saturating_add(nanoseconds(offset_s))))
                .unwrap_or_default();
            (frame.map_from_base, frame.odom_from_base, frame.mount) =
                (placed.map_from_base, placed.odom_from_base.or(frame.odom_from_base), placed.mount);
        }
        let Some(first) = self.frames.iter().find_map(|frame| frame.mount) else { return };
        let gaps = self
            .frames
            .iter()
            .filter_map(|frame| Some(pose::gap(&frame.mount?.base_from_optical, &first.base_from_optical)));
        let moves = gaps.into_iter().any(|(metres, radians)| metres.max(radians) > STILL_MOUNT);
        self.calibration.mount = Some(first);
        for frame in &mut self.frames {
            // On a moving head, a base's pose says nothing of the camera's without the mount.
            frame.map_from_base.take_if(|_| moves && frame.mount.is_none());
            frame.mount.take_if(|_| !moves);
        }
    }

    /// The error for a method that needs poses, if no frame has one.
    pub fn lacks_poses(&self, method: &'static str) -> TeachError {
        TeachError::NoPoses {
            run: self.name.clone(),
            method,
            why: self.why_no_poses.clone().unwrap_or("give the columns x, y and yaw".into()),
        }
    }

    /// The size that most of a few images have. `None` if none at all can be read.
    pub fn usual_size(&self) -> Option<Size> {
        let mut image = Image::default();
        let mut size_of =
            |index: usize| self.images.read(index, Channels::Grey, &mut image).ok().map(|()| image.size());
        let mut sizes: Vec<Size> = stats::spread(self.frames.len(), 5).filter_map(&mut size_of).collect();
        sizes.sort();
        let commonest = sizes.chunk_by(Size::eq).max_by_key(|same| same.len()).map(|same| same[0]);
        commonest.or_else(|| (0..self.frames.len()).find_map(size_of))
    }

    /// A run of the frames with these indices. Indices past the end are left out.
    pub fn select(&self, mut indices: Vec<usize>) -> Self {
        indices.retain(|&index| index < self.frames.len());
        let frames = indices.iter().map(|&index| self.frames[index].clone()).collect();
        Self { frames, images: Arc::new(Selection(self.images.clone(), indices)), ..self.clone() }
    }

    /// This run as if it had recorded no poses and no rooms.
    pub fn unlabelled(mut self) -> Self {
        self.frames.iter_mut().for_each(|frame| (frame.map_from_base, frame.room) = (None, None));
        self.trajectory = None;
        self
    }

    /// Reads a frame's image, or says why it cannot be used: it is unreadable, or not of the `usual` size.
    pub fn read_sized(&self, frame: usize, usual: Size, wanted: Channels, image: &mut Image) -> Result<(), String> {
        self.images.read(frame, wanted, image).map_err(|error| error.to_string())?;
        let actual = image.size();
        if actual == usual { Ok(()) } else { Err(format!("the image is {actual}, but the run's are {usual}")) }
    }
}
