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
pub use atomic::{check_writable, write_atomically};
pub use batch::locate_run;
pub use calibrate::{calibrate, check_camera};
pub use checkpoints::CheckpointFolder;
pub use cross_validate::{Split, cross_validate};
pub use error::{Error, MapProblem};
pub use estimates::{EstimatesFormat, EstimatesWriter, write_estimates};
pub use evaluate::{Bound, ErrorSpread, Evaluation, Within, evaluate, evaluate_tracking};
pub use export::export_ply;
pub use extend::extend;
pub use hereabouts_core::{Backbone, Choice, Classifier, Corruption, Device, Recipe, Settings, VggLayer};
pub use hereabouts_core::{
    Calibration, Camera, Channels, Estimate, FloorPlan, Frame, Image, ImageError, ImageSource, Lens, LensError,
    LensModel, Mount, Occupancy, Outline, Pose, PoseKind, Progress, Refusal, Run, Silent, Size, TeachError, pose,
};
pub use hereabouts_core::{Placement, Trajectory, timeline};
pub use hereabouts_recordings::{Bag, Topic, Video};
pub use hereabouts_recordings::{
    Problem, RUN_FILES, ReadError, RunOptions, is_run, open_run, open_runs, read_lens, read_mount, read_outlines,
};
pub use hereabouts_recordings::{lens_text, mount_text};
pub use inspect::{MapSummary, summarise_map};
pub use inspect_run::{RecordingSummary, RunSummary, summarise_recording, summarise_run};
pub use locator::Locator;
pub use map::Map;
pub use map_file::FORMAT_VERSION;
pub use methods::method_names;
pub use quality::{Place, Quality};
pub use report::{write_evaluation_report, write_teaching_report};
pub use room_scores::RoomScores;
pub use site::TaughtRun;
pub use teach::{LeftOut, LeftOutFrame, TeachOptions, Teaching, teach};
pub use time_offset::synchronise;
pub use track::{Tracker, track_run};
