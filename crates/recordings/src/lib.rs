//! Readers and writers for the runs, bags, videos, calibrations and floor plans that Hereabouts takes.

mod bag;
mod calibration;
mod datasets;
mod decode;
mod error;
mod floor_plan;
mod frames_table;
mod listing;
mod open;
mod options;
mod outlines;
mod pixels;
pub mod ros;
mod units;
mod video;
mod write;
mod yaml;

pub use bag::{Bag, Topic};
pub use calibration::{lens_text, mount_text, read_lens, read_mount};
pub use decode::{ImageFiles, decode_image, read_image};
pub use error::{Problem, ReadError};
pub use floor_plan::read_floor_plan;
pub use open::{is_bag, is_run, open_run, open_runs};
pub use options::{RUN_FILES, RunOptions};
pub use outlines::read_outlines;
pub use video::Video;
pub use write::{encode_jpeg, write_frames, write_run};

/// The most frames that a run may have: 18 hours at 30 Hz.
pub const MAX_FRAMES: usize = 2_000_000;
