//! Locating and tracking.

use crate::errors::{options, raised};
use crate::maps::Map;
use crate::pictures::Given;
use crate::runs::{Coordinates, coordinates};
use hereabouts::{Answer, Calibration, RunOptions, pose};
use numpy::{IntoPyArray, PyArray2, ndarray};
use pyo3::prelude::*;
use std::sync::{Mutex, PoisonError};

/// The fields of Python's `Answer`, in order.
type Fields<'py> = (
    &'static str,
    Option<Coordinates>,
    Option<Bound<'py, PyArray2<f64>>>,
    Option<usize>,
    Option<String>,
    Option<f64>,
    Option<String>,
);

pub fn fields(py: Python<'_>, answer: Answer) -> Fields<'_> {
    let estimate = answer.outcome.as_ref().ok();
    let (room, confidence) = answer.room.clone().map(|room| (room.name, room.confidence)).unzip();
    (
        answer.status(),
        estimate.map(|estimate| coordinates(&estimate.map_from_base)),
        estimate.map(|estimate| ndarray::arr2(&estimate.covariance.data.0).into_pyarray(py)),
        estimate.map(|estimate| estimate.inliers),
        room,
        confidence,
        answer.detail.clone().or(answer.outcome.as_ref().err().map(ToString::to_string)),
    )
}

fn calibration(files: &str) -> PyResult<Calibration> {
    options::<RunOptions>(files)?.calibration().map_err(raised)
}

/// Threads that share one object take turns, and wait without the GIL.
fn in_turn<T: Send, R: Send>(py: Python, shared: &Mutex<T>, work: impl FnOnce(&mut T) -> R + Send) -> R {
    py.detach(|| work(&mut shared.lock().unwrap_or_else(PoisonError::into_inner)))
}

#[pyclass(frozen)]
pub struct Locator(Mutex<hereabouts::Locator>);

#[pymethods]
impl Locator {
    #[new]
    fn new(map: &Map, files: &str) -> PyResult<Self> {
        Ok(Self(hereabouts::Locator::new(&map.0, calibration(files)?).into()))
    }

    fn locate<'py>(&self, py: Python<'py>, image: Given) -> PyResult<Fields<'py>> {
        let picture = image.picture()?;
        Ok(fields(py, in_turn(py, &self.0, |locator| locator.locate_read(|wanted, image| picture.read(wanted, image)))))
    }
}

#[pyclass(frozen)]
pub struct Tracker(Mutex<hereabouts::Tracker>);

#[pymethods]
impl Tracker {
    #[new]
    fn new(map: &Map, files: &str) -> PyResult<Self> {
        Ok(Self(hereabouts::Tracker::new(&map.0, calibration(files)?).into()))
    }

    fn add_odometry(&self, py: Python, time_s: f64, x: f64, y: f64, yaw: f64) -> bool {
        in_turn(py, &self.0, |tracker| tracker.add_odometry(time_s, pose::planar(x, y, yaw)))
    }

    fn track<'py>(&self, py: Python<'py>, time_s: f64, image: Given) -> PyResult<Fields<'py>> {
        let picture = image.picture()?;
        let read = |wanted, image: &mut _| picture.read(wanted, image);
        Ok(fields(py, in_turn(py, &self.0, |tracker| tracker.track_read(time_s, read))))
    }

    fn estimate_at<'py>(&self, py: Python<'py>, time_s: f64) -> Fields<'py> {
        let outcome = in_turn(py, &self.0, |tracker| tracker.estimate_at(time_s));
        fields(py, Answer { outcome, room: None, detail: None, image_refused: None })
    }

    fn map_from_odom(&self, py: Python) -> Option<Coordinates> {
        in_turn(py, &self.0, |tracker| tracker.map_from_odom()).as_ref().map(coordinates)
    }
}
