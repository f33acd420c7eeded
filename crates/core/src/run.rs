//! A run: anything that yields frames.

use crate::{Calibration, Channels, FloorPlan, Image, ImageError, Outline, Pose, PoseKind, Size};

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

/// Frames from one camera, with what is known of that camera and the site.
pub struct Run {
    /// What messages call the run: usually the path of its table or folder.
    pub name: String,
    /// The frames, in order.
    pub frames: Vec<Frame>,
    /// Their images, by the same index.
    pub images: Box<dyn ImageSource>,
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
}

impl Run {
    /// A run of base poses, with nothing known of the camera or the site.
    pub fn new(name: impl Into<String>, frames: Vec<Frame>, images: impl ImageSource + 'static) -> Self {
        Self {
            name: name.into(),
            frames,
            images: Box::new(images),
            pose_kind: PoseKind::Base,
            calibration: Calibration::default(),
            lens_source: "the calibration".into(),
            outlines: Vec::new(),
            floor_plan: None,
        }
    }

    /// Reads a frame's image, or says why it cannot be used: it is unreadable, or not of the `usual` size.
    pub fn read_sized(&self, frame: usize, usual: Size, wanted: Channels, image: &mut Image) -> Result<(), String> {
        self.images.read(frame, wanted, image).map_err(|error| error.to_string())?;
        let actual = image.size();
        if actual == usual { Ok(()) } else { Err(format!("the image is {actual}, but the run's are {usual}")) }
    }
}
