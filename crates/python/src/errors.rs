//! The library's errors as the package's exceptions.

use hereabouts::Error;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::import_exception;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

import_exception!(hereabouts.errors, HereaboutsError);
import_exception!(hereabouts.errors, MapError);
import_exception!(hereabouts.errors, RunError);
import_exception!(hereabouts.errors, SimulationError);
import_exception!(hereabouts.errors, TeachError);
import_exception!(hereabouts.errors, WriteError);

pub fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let raise = match error {
        Error::Map { .. } | Error::CannotExtend(_) | Error::NothingToExport(_) => MapError::new_err,
        Error::Write { .. } => WriteError::new_err,
        Error::Sim(_) | Error::UnknownWorld(_) | Error::NoLens(_) => SimulationError::new_err,
        Error::UnknownMethod(_) | Error::NoRuns | Error::Teach(hereabouts::TeachError::Setting { .. }) => {
            PyValueError::new_err
        }
        Error::Teach(_) | Error::NotBuilt { .. } | Error::NotPlaced { .. } | Error::CameraOff { .. } => {
            TeachError::new_err
        }
        Error::Read(_)
        | Error::NoImages { .. }
        | Error::CalibrationSize { .. }
        | Error::OtherCamera { .. }
        | Error::MixedPoseKinds { .. }
        | Error::NoTruth { .. } => RunError::new_err,
        _ => HereaboutsError::new_err,
    };
    raise(error.to_string())
}

/// Keyword arguments, given as a JSON object.
pub fn options<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // Through a value, so that the message names no place in text that the user never wrote.
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(|cause| match cause.to_string() {
        message if message.starts_with("unknown field") || message.starts_with("invalid type") => {
            PyTypeError::new_err(message)
        }
        message => PyValueError::new_err(message),
    })
}
