//! `ros`: the live node, until Ctrl-C or SIGTERM.

use crate::failure::Failure;
use clap::Args;
use hereabouts::{Map, RunOptions};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(all(feature = "humble", feature = "jazzy"))]
compile_error!("the `humble` feature needs `--no-default-features`");

/// Clap never sees the words from this one on.
pub const ROS_ARGS: &str = "--ros-args";

#[derive(Args)]
#[command(after_help = "ROS arguments may follow: --ros-args -r image:=/camera/image_raw -p use_sim_time:=true")]
pub struct Ros {
    /// A map from `teach`
    map: PathBuf,
    /// A ROS camera calibration, in place of camera_info
    #[arg(long, value_name = "YAML")]
    camera: Option<PathBuf>,
    /// Where the camera sits on the robot, in place of the transforms
    #[arg(long, value_name = "YAML")]
    mount: Option<PathBuf>,
}

impl Ros {
    pub fn run(self, ros_args: &[String]) -> Result<(), Failure> {
        static STOP: AtomicBool = AtomicBool::new(false);
        let calibration =
            RunOptions { camera: self.camera, mount: self.mount, ..RunOptions::default() }.calibration()?;
        ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
        Ok(hereabouts_ros::run(&Map::open(self.map)?, calibration, ros_args, &STOP, &|line| crate::tell(line))?)
    }
}
