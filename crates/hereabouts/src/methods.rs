//! The one list of methods.

use hereabouts_core::Method;
use hereabouts_landmarks::Landmarks;

/// The default comes first.
static METHODS: [&dyn Method; 1] = [&Landmarks];

/// The names that [`TeachOptions::method`](crate::TeachOptions::method) takes.
pub fn method_names() -> Vec<&'static str> {
    METHODS.iter().map(|method| method.name()).collect()
}

pub fn by_name(name: &str) -> Option<&'static dyn Method> {
    METHODS.iter().copied().find(|method| method.name() == name)
}

pub fn default() -> &'static dyn Method {
    METHODS[0]
}
