//! Indoor localization for robots from one ordinary camera.
//!
//! [`teach`] learns a site from runs with poses. A [`Locator`] then answers one image at a time.
//!
//! ```no_run
//! use hereabouts::{Calibration, Locator, Map, Sidecars, Silent, TeachOptions, open_run, teach};
//!
//! let run = open_run("drive", &Sidecars::default())?;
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
mod error;
mod estimates;
mod evaluate;
mod export;
mod image_size;
mod inspect;
mod locator;
mod map;
mod map_file;
mod methods;
mod report;
mod rooms;
pub mod sim;
mod site;
mod teach;

pub use answer::{Answer, RoomGuess};
pub use atomic::{check_writable, write_atomically};
pub use batch::locate_run;
pub use error::{Error, MapProblem};
pub use estimates::{EstimatesFormat, write_estimates};
pub use evaluate::{Bound, ErrorSpread, Evaluation, Within, evaluate};
pub use export::export_ply;
pub use hereabouts_core::{
    Calibration, Camera, Channels, Estimate, FloorPlan, Frame, Image, ImageError, ImageSource, Lens, LensError,
    LensModel, Mount, Occupancy, Outline, Pose, PoseKind, Progress, Refusal, Run, Silent, Size, TeachError, pose,
};
pub use hereabouts_recordings::{
    Problem, RUN_FILES, ReadError, Sidecars, is_run, open_run, open_runs, read_lens, read_mount, read_outlines,
};
pub use inspect::{MapSummary, RunSummary, summarise_map, summarise_run};
pub use locator::Locator;
pub use map::Map;
pub use map_file::FORMAT_VERSION;
pub use methods::method_names;
pub use report::{write_evaluation_report, write_teaching_report};
pub use site::TaughtRun;
pub use teach::{LeftOut, LeftOutFrame, TeachOptions, Teaching, teach};
