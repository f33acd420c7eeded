//! Runs from files, from the simulator and from memory.

use crate::errors::{RunError, options, raised};
use crate::pictures::Given;
use crate::waiting::Effort;
use hereabouts::sim::{Simulated, Simulation, write_drive};
use hereabouts::{Channels, Error, Frame, Image, Pose, RunOptions, open_run, pose};
use numpy::{PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use std::path::PathBuf;

/// x, y, yaw, z, roll and pitch.
pub type Coordinates = (f64, f64, f64, f64, f64, f64);
/// The image's name, the time, the pose, the room and the odometry.
type FrameFields = (String, Option<f64>, Option<Coordinates>, Option<String>, Option<Coordinates>);

pub fn coordinates(pose: &Pose) -> Coordinates {
    let (at, [roll, pitch, yaw]) = (pose.translation, pose::rpy(pose));
    (at.x, at.y, yaw, at.z, roll, pitch)
}

fn pose_of((x, y, yaw, z, roll, pitch): Coordinates) -> Pose {
    pose::from_xyz_rpy([x, y, z], [roll, pitch, yaw])
}

/// Only a simulated run has its truth.
#[pyclass(frozen)]
pub struct Run(pub Simulated);

#[pymethods]
impl Run {
    #[new]
    fn open(py: Python, path: PathBuf, reading: &str) -> PyResult<Self> {
        let reading: RunOptions = options(reading)?;
        Ok(Self(Simulated { run: py.detach(|| open_run(path, &reading)).map_err(raised)?, truth: Vec::new() }))
    }

    #[staticmethod]
    fn simulate(py: Python, simulation: &str) -> PyResult<Self> {
        let simulation: Simulation = options(simulation)?;
        Effort::USUAL.spend(py, |_| simulation.drive()).map(Self)
    }

    #[staticmethod]
    fn from_images(py: Python, images: Vec<Given>, frames: Vec<FrameFields>, files: &str) -> PyResult<Self> {
        let read = |(index, given): (usize, &Given)| {
            let (picture, mut image) = (given.picture()?, Image::default());
            py.check_signals()?;
            let outcome = py.detach(|| picture.read(Channels::Rgb, &mut image));
            outcome.map(|()| image).map_err(|cause| RunError::new_err(format!("image {index}: {cause}")))
        };
        let images: Vec<Image> = images.iter().enumerate().map(read).collect::<PyResult<_>>()?;
        let frames = frames.into_iter().map(|(image, time, pose, room, odometry)| Frame {
            image,
            time,
            map_from_base: pose.map(pose_of),
            room,
            odom_from_base: odometry.map(pose_of),
            mount: None,
        });
        let calibration = options::<RunOptions>(files)?.calibration().map_err(raised)?;
        let run = hereabouts::Run { calibration, ..hereabouts::Run::new("the images", frames.collect(), images) };
        Ok(Self(Simulated { run, truth: Vec::new() }))
    }

    fn frames(&self) -> Vec<FrameFields> {
        let fields = |frame: &Frame| {
            let [pose, odometry] =
                [frame.map_from_base, frame.odom_from_base].map(|pose| pose.as_ref().map(coordinates));
            (frame.image.clone(), frame.time, pose, frame.room.clone(), odometry)
        };
        self.0.run.frames.iter().map(fields).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.run.warnings.iter().map(|warning| format!("{}: {warning}", self.0.run.name)).collect()
    }

    fn image<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let (mut read, mut colour) = (Image::default(), Image::default());
        let outcome = py.detach(|| self.0.run.images.read(index, Channels::Rgb, &mut read));
        outcome.map_err(|cause| RunError::new_err(format!("{}: image {index}: {cause}", self.0.run.name)))?;
        let (image, size) = (read.with_channels(Channels::Rgb, &mut colour), read.size());
        PyArray1::from_slice(py, image.pixels()).reshape([size.height, size.width, 3])
    }

    fn save(&self, py: Python, folder: PathBuf, effort: Effort) -> PyResult<()> {
        effort.spend(py, |progress| match self.0.truth.is_empty() {
            true => {
                hereabouts_recordings::write_run(&hereabouts::synchronise(&self.0.run, progress), &folder, progress)
                    .map_err(|cause| Error::Write { path: folder, cause })
            }
            false => write_drive(&self.0, folder, progress),
        })
    }
}
