//! The compiled part of the Python package. `python/hereabouts` gives it its types and its documentation.
//!
//! Options come as JSON, so their names and defaults are the library's own.

mod answering;
mod errors;
mod maps;
mod pictures;
mod runs;
mod waiting;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::answering::{Locator, Tracker};
    #[pymodule_export]
    use crate::maps::{Map, evaluate, method_names, teach};
    #[pymodule_export]
    use crate::runs::Run;
}
