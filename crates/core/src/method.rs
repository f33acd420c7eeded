//! The interface that every method of teaching and answering implements.

use crate::{ArrayError, Arrays, Camera, Channels, Estimate, Image, PoseKind, Progress, Run, Size, Verdict};
use crate::{Checkpoints, Pose, Refusal, Settings};
use std::sync::Arc;

/// A way to learn a site.
pub trait Method: Sync {
    /// The name that users choose it by, and that its maps record.
    fn name(&self) -> &'static str;
    /// The names of the [`Settings`] that it uses.
    fn settings(&self) -> &'static [&'static str] {
        &[]
    }
    /// Whether it gives poses. If not, it names rooms, and takes images of any size from any camera.
    fn gives_poses(&self) -> bool {
        true
    }
    /// Whether it gains from frames that are nearly the same. If not, it is given only keyframes.
    fn takes_every_frame(&self) -> bool {
        false
    }
    /// Whether [`Model::extend`] gives anything.
    fn can_extend(&self) -> bool {
        false
    }
    /// Fails if it is plain, without reading an image, that the run cannot be taught from.
    fn check_run(&self, run: &Run) -> Result<(), TeachError>;
    /// Learns a site from runs that pass [`Self::check_run`], on the current rayon pool. The result does not depend on the number of threads.
    fn teach(&self, lesson: &Lesson) -> Result<Taught, TeachError>;
    /// Rebuilds a model from what [`Model::save`] gave, for a site with this many rooms.
    fn load(&self, arrays: &Arrays, rooms: usize) -> Result<Arc<dyn Model>, ArrayError>;
}

/// What a method has learned of a site.
pub trait Model: Send + Sync {
    /// Everything that [`Method::load`] needs.
    fn save(&self) -> Arrays;
    /// The working memory for one thread's answers.
    fn answerer(self: Arc<Self>) -> Box<dyn Answerer>;
    /// The channels that it looks at.
    fn channels(&self) -> Channels;
    /// Named counts that describe it.
    fn counts(&self) -> Vec<(&'static str, usize)>;
    /// A model that also knows the lesson's runs, whose poses and cameras are all known. `None` if the method cannot.
    fn extend(self: Arc<Self>, _lesson: &Lesson) -> Option<Result<Taught, TeachError>> {
        None
    }
    /// Its points in the map frame, for methods that have any.
    fn points(&self) -> Option<Vec<[f64; 3]>> {
        None
    }
}

/// Answers one image after another. No answer depends on an earlier one.
pub trait Answerer: Send {
    /// Where the image was taken.
    fn answer(&mut self, query: &Query) -> Verdict;
    /// For methods that match points: the map's pose in the optical frame by the latest answer without a prior, and the
    /// ties that bear that out.
    fn ties(&self) -> Option<(Pose, Vec<Tie>)> {
        None
    }
}

/// A pixel, and the position in the map that it shows.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Tie {
    pub pixel: [f64; 2],
    pub position: [f64; 3],
}

/// One image to answer.
pub struct Query<'a> {
    /// The image, with any channels.
    pub image: &'a Image,
    /// Its camera, with the lens at the image's size. `None` if neither the query nor the map has one.
    pub camera: Option<&'a Camera>,
    /// Whether the mount's height is measured from the same level as the map's.
    pub mount_height_known: bool,
    /// Where the robot is thought to be. A method may look there first, and ask less evidence of a pose that agrees.
    pub prior: Option<&'a Estimate>,
}

/// A frame's place in a lesson.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FrameId {
    /// The index of its run.
    pub run: usize,
    /// Its index in that run.
    pub frame: usize,
}

/// What a method is taught from.
pub struct Lesson<'a> {
    /// One or more runs in the same map frame.
    pub runs: &'a [Run],
    /// Whose poses they all hold.
    pub pose_kind: PoseKind,
    /// The size of each run's images. Frames of another size are to be skipped.
    pub image_sizes: &'a [Size],
    /// How many rooms the site has.
    pub rooms: usize,
    /// A frame's room, below `rooms`.
    pub room_of: &'a (dyn Fn(FrameId) -> Option<usize> + Sync),
    /// The user's choices, all of which the method uses.
    pub settings: &'a Settings,
    /// For training that takes long.
    pub checkpoints: &'a dyn Checkpoints,
    /// Starts every random choice.
    pub seed: u64,
    /// Told of each stage.
    pub progress: &'a dyn Progress,
}

impl Lesson<'_> {
    /// What messages call all its runs together.
    pub fn name(&self) -> String {
        self.runs.iter().map(|run| run.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// Every frame, in the order of the runs.
    pub fn frames(&self) -> impl Iterator<Item = FrameId> {
        self.runs
            .iter()
            .enumerate()
            .flat_map(|(run, source)| (0..source.frames.len()).map(move |frame| FrameId { run, frame }))
    }

    /// Reads a frame's image, or says why the frame must be skipped.
    pub fn read(&self, id: FrameId, wanted: Channels, image: &mut Image) -> Result<(), String> {
        self.runs[id.run].read_sized(id.frame, self.image_sizes[id.run], wanted, image)
    }
}

/// The outcome of teaching.
pub struct Taught {
    /// What was learned.
    pub model: Arc<dyn Model>,
    /// What came to light about each run.
    pub runs: Vec<RunFindings>,
    /// How it does on its own frames, for methods that can hold some out.
    pub trials: Vec<Trial>,
}

/// A taught frame, answered without its own stretch of the drive.
pub struct Trial {
    /// Which frame.
    pub frame: FrameId,
    /// As in a [`Verdict`].
    pub candidates: Result<Vec<Estimate>, Refusal>,
    /// Every pose that it fits well.
    pub lookalikes: Vec<Pose>,
}

/// What teaching found out about one run.
#[derive(Clone, Debug, Default)]
pub struct RunFindings {
    /// What the user should know of the map that came of it.
    pub warning: Option<String>,
    /// Its camera, found or refined, for methods that model one.
    pub camera: Option<Camera>,
    /// Whether the mount's height is above the floor, and not merely above the other cameras' level.
    pub mount_height_known: bool,
    /// Frames whose images could not be used, with the cause.
    pub unreadable: Vec<(usize, String)>,
    /// Frames whose recorded poses the images contradict, in order.
    pub rejected_poses: Vec<usize>,
    /// How far the recorded poses typically lie from where the images put them, in metres and radians.
    pub pose_noise: Option<(f64, f64)>,
}

/// Why runs cannot be taught from. `run` is the name of the one at fault.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message is the variant's description.
pub enum TeachError {
    #[error("{run}: no frame has a pose, which the {method} method needs: {why}")]
    NoPoses { run: String, method: &'static str, why: String },
    #[error("{run}: only {actual} frames have a pose and a readable image, but teaching needs {needed}")]
    TooFewFrames { run: String, actual: usize, needed: usize },
    #[error("{run}: there are {actual} frames to teach from, but the limit is {limit}; keep every second or third")]
    TooManyFrames { run: String, actual: usize, limit: usize },
    #[error("{run}: the robot never moved: its poses stay within {within_m} m of one spot, so nothing shows depth")]
    NeverMoved { run: String, within_m: f64 },
    #[error("{run}: the robot hardly turns, so the camera cannot be calibrated; give its lens and mount, or add turns")]
    NeverTurned { run: String },
    #[error("{run}: too few images share detail with their neighbours; they are too plain, dark, blurred or far apart")]
    NoOverlap { run: String },
    #[error("{run}: the poses do not fit the images: {evidence}")]
    PosesDoNotFit { run: String, evidence: String },
    #[error("{run}: the {method} method needs a robot's poses on the floor, not a hand-held camera's")]
    NotOnFloor { run: String, method: &'static str },
    #[error(
        "{run}: the poses cover {actual} stretches of a metre, but {needed} are needed to hold some out; drive further"
    )]
    TooFewStretches { run: String, actual: usize, needed: usize },
    #[error(
        "{run}: the {method} method needs readable images of at least two rooms, but has them of {actual}; give a folder for each room, or a room column"
    )]
    TooFewRooms { run: String, method: &'static str, actual: usize },
    #[error("the setting `{name}` {fault}")]
    Setting { name: &'static str, fault: String },
    #[error("training diverged in epoch {epoch} of \"{stage}\"; lower the learning rate")]
    Diverged { stage: String, epoch: usize },
    #[error("the GPU cannot be used: {0}")]
    Gpu(String),
    #[error("the state of training cannot be saved: {0}")]
    Checkpoint(String),
    #[error("{0}")]
    Weights(String),
}
