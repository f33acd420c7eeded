//! Indoor localization for robots from one ordinary camera.
//!
//! [`teach`] learns a site from runs with poses. A [`Locator`] then answers one image at a time.
//!
//! ```no_run
//! use hereabouts::{Calibration, Locator, Map, RunOptions, Silent, TeachOptions, open_run, teach};
//!
//! let run = open_run("drive", &RunOptions::default())?;
//! teach(&[run], &TeachOptions::default(), &Silent)?.map.save("site.map")?;
//!
//! let map = Map::open("site.map")?;
//! let mut locator = Locator::new(&map, Calibration::default());
//! match locator.locate_file("photo.jpg").outcome {
//!     Ok(estimate) => println!("at {}", estimate.map_from_base.translation.vector),
//!     Err(refusal) => println!("no pose: {refusal}"),
//! }
//! # Ok::<(), hereabouts::Error>(())
//! ```
//!
//! Teaching and whole runs use the current rayon pool, and give the same result on any number of threads.

mod answer;
mod atomic;
mod batch;
mod calibrate;
mod checkpoints;
mod cross_validate;
mod error;
mod estimates;
mod evaluate;
mod export;
mod extend;
mod image_size;
mod inspect;
mod inspect_run;
mod keyframes;
mod locator;
mod map;
mod map_file;
mod methods;
mod quality;
mod report;
mod room_scores;
mod rooms;
pub mod sim;
mod site;
mod teach;
mod time_offset;
mod track;

pub use answer::{Answer, RoomGuess};
pub use batch::locate_run;
pub use calibrate::{calibrate, check_camera};
pub use checkpoints::CheckpointFolder;
pub use cross_validate::{Split, cross_validate};
pub use error::{Error, MapProblem};
pub use estimates::{EstimatesFormat, write_estimates};
pub use evaluate::{Bound, ErrorSpread, Evaluation, Within, evaluate, evaluate_tracking};
pub use export::export_ply;
pub use extend::extend;
pub use hereabouts_core::{Backbone, Classifier, Corruption, Device, Recipe, Settings, VggLayer};
pub use hereabouts_core::{
    Calibration, Camera, Channels, Estimate, FloorPlan, Frame, Image, ImageError, ImageSource, Lens, LensError,
    LensModel, Mount, Occupancy, Outline, Pose, PoseKind, Progress, Refusal, Run, Silent, Size, TeachError, pose,
};
pub use hereabouts_recordings::{Problem, ReadError, RunOptions, Topic, open_run, read_lens, read_mount};
pub use inspect::{MapSummary, summarise_map};
pub use inspect_run::{RecordingSummary, RunSummary, summarise_recording};
pub use locator::Locator;
pub use map::Map;
pub use map_file::FORMAT_VERSION;
pub use methods::method_names;
pub use quality::{Place, Quality};
pub use report::{write_evaluation_report, write_teaching_report};
pub use room_scores::RoomScores;
pub use site::TaughtRun;
pub use teach::{LeftOut, LeftOutFrame, TeachOptions, Teaching, teach};
pub use track::{Tracker, track_run};

// For the command line, the node and the Python package. These may change in any release.
#[doc(hidden)]
pub use {
    atomic::{check_writable, write_atomically},
    estimates::EstimatesWriter,
    hereabouts_core::{Choice, Placement, Trajectory, timeline},
    hereabouts_recordings::{Bag, RUN_FILES, Video, is_run, lens_text, mount_text, open_runs, read_outlines},
    inspect_run::summarise_run,
    time_offset::synchronise,
};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct ReadmeExamples;
