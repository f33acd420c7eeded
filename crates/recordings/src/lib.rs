//! Readers and writers for the runs, calibrations and floor plans that Hereabouts takes.

mod calibration;
mod decode;
mod error;
mod floor_plan;
mod frames_table;
mod outlines;
mod run_folder;
mod seven_scenes;
mod write;
mod yaml;

pub use calibration::{read_lens, read_mount};
pub use decode::{ImageFiles, decode_image, read_image};
pub use error::{Problem, ReadError};
pub use floor_plan::read_floor_plan;
pub use outlines::read_outlines;
pub use run_folder::{RUN_FILES, Sidecars, is_run, open_run, open_runs};
pub use write::{encode_jpeg, write_frames, write_run};
