//! The commands and their options.

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};
use hereabouts::sim::DriveOptions;
use hereabouts::{Bound, Sidecars, TeachOptions};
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
    Teach(Teach),
    /// Give each image's pose, covariance and room, or the reason for a refusal
    Locate(Locate),
    /// Score a map against runs that hold their own true poses or rooms
    Evaluate(Evaluate),
    /// Say what is in a run or a map, and what is wrong with it
    Inspect(Inspect),
    /// Write a map's landmarks as a PLY point cloud
    Export(Export),
    /// Drive a simulated robot through a world, and write the run
    Simulate(Box<crate::simulate::Simulate>),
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
    /// Run folders, or folders in the 7-Scenes layout
    #[arg(required = true, value_name = "RUN")]
    pub runs: Vec<PathBuf>,
    /// The map to write
    #[arg(long, short, value_name = "MAP")]
    pub output: PathBuf,
    /// How to learn the site [default: the first]
    #[arg(long, value_parser = PossibleValuesParser::new(hereabouts::method_names()))]
    pub method: Option<String>,
    #[command(flatten)]
    pub camera: CameraFiles,
    /// Room outlines, in place of the run's rooms.yaml
    #[arg(long, value_name = "YAML")]
    pub rooms: Option<PathBuf>,
    /// A Nav2 map to store, in place of the run's floor.yaml
    #[arg(long, value_name = "YAML")]
    pub floor_plan: Option<PathBuf>,
    /// Also write a page that shows the landmarks, the route, the calibration and rejected poses
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    /// Starts every random choice
    #[arg(long, default_value_t = TeachOptions::default().seed)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Locate {
    /// A map from `teach`
    pub map: PathBuf,
    /// Images, runs, or folders of images
    #[arg(required = true, value_name = "IMAGE|RUN")]
    pub inputs: Vec<PathBuf>,
    /// Write here, as .csv, .jsonl or .tum [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub camera: CameraFiles,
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
    /// Also write a page that shows the errors on the floor plan, the refusals and the worst frames
    #[arg(long, value_name = "HTML")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub camera: CameraFiles,
}

#[derive(Args)]
pub struct Inspect {
    /// A run or a map
    #[arg(value_name = "RUN|MAP")]
    pub input: PathBuf,
}

#[derive(Args)]
pub struct Export {
    /// A map from `teach`
    pub map: PathBuf,
    /// The PLY file to write
    #[arg(long, short, value_name = "FILE")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct CameraFiles {
    /// A ROS camera calibration, in place of the run's camera.yaml
    #[arg(long, value_name = "YAML")]
    camera: Option<PathBuf>,
    /// Where the camera sits on the robot, in place of the run's mount.yaml
    #[arg(long, value_name = "YAML")]
    mount: Option<PathBuf>,
}

impl CameraFiles {
    pub fn sidecars(self) -> Sidecars {
        Sidecars { camera: self.camera, mount: self.mount, ..Sidecars::default() }
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value: &f64| value > 0.0 && value.is_finite()).ok_or("it must be a positive number")
}
