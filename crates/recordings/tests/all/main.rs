//! Each kind of input: read right, or refused with the cause.

mod bag_files;
mod bag_poses;
mod bag_writer;
mod datasets;
mod folders;
mod fuzz;
mod pictures;
mod video;
