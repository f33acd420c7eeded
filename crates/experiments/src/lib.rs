//! The Hereabouts demo.

mod demo;

pub use demo::{Demo, DemoError, demo};
