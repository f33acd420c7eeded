//! The commands and their options.

use clap::{Args, Parser, Subcommand};
use hereabouts::sim::DriveOptions;
use hereabouts::{Bound, RunOptions, Split};
use std::path::PathBuf;

/// Indoor localization for robots from one ordinary camera.
#[derive(Parser)]
#[command(name = "hereabouts", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Write results as JSON, for programs
    #[arg(long, global = true)]
    pub json: bool,
    /// Show no progress
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// See it work: simulate a flat, teach it, and locate another drive by day and by night
    Demo(Demo),
    /// Learn a site from one or more runs, and write its map
    Teach(Box<Teach>),
    /// Give each image's pose, covariance and room, or the reason for a refusal
    Locate(Answering),
    /// Follow a run's frames in order, fused with odometry
    Track(Answering),
    /// Run the ROS 2 node that stands in for AMCL
    Ros(crate::ros::Ros),
    /// Score a map against runs that hold their own true poses or rooms
    Evaluate(Evaluate),
    /// Score a method on runs alone, by teaching from some frames and testing on the rest
    CrossValidate(Box<CrossValidate>),
    /// Find a camera's lens and mount from a map and a short drive with odometry
    Calibrate(Calibrate),
    /// Say what is in a run or a map, and what is wrong with it
    Inspect(Inspect),
    /// Write a map's landmarks as a PLY point cloud
    Export(Export),
    /// Drive a simulated robot through a world, and write the run
    Simulate(Box<crate::simulate::Simulate>),
    /// Run a paper's experiments on the simulator, and print its tables
    Reproduce(crate::reproduce::Reproduce),
    /// Print a shell's script for completing these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Demo {
    /// The folder for the runs, the map and the reports
    #[arg(long, short, value_name = "DIR", default_value = "hereabouts-demo")]
    pub output: PathBuf,
    /// Sets the flat and the routes
    #[arg(long, default_value_t = DriveOptions::default().seed)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Teach {
    /// Bags, run folders, data sets, or a folder with a folder of pictures for each room
    #[arg(required = true, value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// The map to write
    #[arg(long, short, value_name = "MAP")]
    pub output: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
    /// Room outlines, in place of the run's rooms.yaml
    #[arg(long, value_name = "YAML")]
    pub rooms: Option<PathBuf>,
    /// A Nav2 map to store, in place of the run's floor.yaml
    #[arg(long, value_name = "YAML")]
    pub floor_plan: Option<PathBuf>,
    /// Also write a page that shows the landmarks, the route, the calibration and rejected poses
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    /// Add the runs to this map, which is not changed; they need no poses
    #[arg(long, value_name = "MAP", conflicts_with_all = ["method", "rooms", "floor_plan", "unlabelled"])]
    pub extend: Option<PathBuf>,
    /// A run whose images alone train the autoencoder; may be repeated
    #[arg(long, value_name = "RUN")]
    pub unlabelled: Vec<PathBuf>,
    #[command(flatten)]
    pub method: crate::settings::MethodArgs,
}

#[derive(Args)]
pub struct Answering {
    /// A map from `teach`
    pub map: PathBuf,
    /// Images, runs, bags, or a video; `-` reads a video from standard input
    #[arg(required = true, value_name = "IMAGE|RUN")]
    pub inputs: Vec<PathBuf>,
    /// Write here, as .csv, .jsonl or .tum [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct Evaluate {
    /// A map from `teach`
    pub map: PathBuf,
    /// Runs with true poses or rooms
    #[arg(required = true, value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// The errors past which an answer counts as wrong
    #[arg(long, num_args = 2, value_names = ["METRES", "DEGREES"], value_parser = positive, action = clap::ArgAction::Set,
          default_values_t = [Bound::WRONG.metres, Bound::WRONG.degrees])]
    pub wrong: Vec<f64>,
    /// Track the frames in order, with their odometry
    #[arg(long)]
    pub track: bool,
    /// Also write a page that shows the errors on the floor plan, the refusals and the worst frames
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct CrossValidate {
    /// Runs with true poses or rooms
    #[arg(required = true, value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// What is held out together; the last two are by frame, so neighbouring frames leak [default: auto]
    #[arg(long, value_parser = crate::settings::choice::<Split>())]
    pub split: Option<Split>,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub method: crate::settings::MethodArgs,
}

#[derive(Args)]
pub struct Calibrate {
    /// A map from `teach`
    pub map: PathBuf,
    /// A drive through it with odometry, which goes straight and turns
    #[arg(value_name = "RUN")]
    pub input: PathBuf,
    /// The folder to write camera.yaml and mount.yaml into; it must not have them yet
    #[arg(long, short, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct Inspect {
    /// A run or a map
    #[arg(value_name = "RUN|MAP")]
    pub input: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct Export {
    /// A map from `teach`
    pub map: PathBuf,
    /// The PLY file to write
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
}

const RECORDINGS: &str = "Bags and trajectories";

#[derive(Args)]
pub struct RunArgs {
    /// A ROS camera calibration, in place of the run's own
    #[arg(long, value_name = "YAML")]
    camera: Option<PathBuf>,
    /// Where the camera sits on the robot, in place of the run's own mount
    #[arg(long, value_name = "YAML")]
    mount: Option<PathBuf>,
    /// The topic of images, where a bag has several cameras
    #[arg(long, value_name = "TOPIC", help_heading = RECORDINGS)]
    image_topic: Option<String>,
    /// A topic to take the poses from, in place of /tf
    #[arg(long, value_name = "TOPIC", help_heading = RECORDINGS)]
    pose_topic: Option<String>,
    /// The frame that poses are given in; name odometry's to take that for them [default: map]
    #[arg(long, value_name = "FRAME", help_heading = RECORDINGS)]
    map_frame: Option<String>,
    /// The frame that poses are given for [default: base_footprint, else base_link]
    #[arg(long, value_name = "FRAME", help_heading = RECORDINGS)]
    base_frame: Option<String>,
    /// A TUM trajectory to take the poses from
    #[arg(long, value_name = "FILE", help_heading = RECORDINGS)]
    trajectory: Option<PathBuf>,
    /// What is added to an image's stamp to find its pose [default: measured]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = finite, help_heading = RECORDINGS)]
    time_offset: Option<f64>,
}

impl RunArgs {
    pub fn options(self) -> RunOptions {
        let Self { camera, mount, image_topic, pose_topic, map_frame, base_frame, trajectory, time_offset } = self;
        RunOptions {
            camera,
            mount,
            image_topic,
            pose_topic,
            map_frame,
            base_frame,
            trajectory,
            time_offset_s: time_offset,
            ..RunOptions::default()
        }
    }
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("it must be a number")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value: &f64| value > 0.0 && value.is_finite()).ok_or("it must be a positive number")
}
