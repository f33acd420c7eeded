//! An image as Python gives it: a path, a file's bytes, or pixels.

use hereabouts::{Channels, Image, ImageError};
use hereabouts_recordings::ros::messages::Image as Pixels;
use hereabouts_recordings::{decode_image, read_image};
use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;

#[derive(FromPyObject)]
pub enum Given<'py> {
    /// Contiguous rows, and the name of their encoding in ROS.
    Array(PyReadonlyArrayDyn<'py, u8>, String),
    Encoded(PyBackedBytes),
    Path(PathBuf),
}

/// The same, in a form that can be read without the GIL.
pub enum Picture<'a> {
    Pixels(Pixels<&'a [u8]>),
    Encoded(&'a [u8]),
    Path(&'a PathBuf),
}

impl Given<'_> {
    pub fn picture(&self) -> PyResult<Picture<'_>> {
        Ok(match self {
            Self::Array(array, encoding) => {
                let side = |axis: usize| array.shape().get(axis).map_or(1, |&side| side.try_into().unwrap_or(u32::MAX));
                Picture::Pixels(Pixels {
                    header: Default::default(),
                    height: side(0),
                    width: side(1),
                    encoding: encoding.clone(),
                    is_bigendian: 0,
                    step: side(1).saturating_mul(side(2)),
                    data: array.as_slice()?,
                })
            }
            Self::Encoded(encoded) => Picture::Encoded(encoded),
            Self::Path(path) => Picture::Path(path),
        })
    }
}

impl Picture<'_> {
    pub fn read(&self, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        match self {
            Self::Pixels(pixels) => pixels.decode(wanted, image),
            Self::Encoded(bytes) => decode_image(bytes, wanted, image),
            Self::Path(path) => read_image(path, wanted, image),
        }
    }
}
