//! The library from end to end, on simulated sites.

mod accuracy;
mod bad_runs;
mod calibration;
mod fixture;
mod map_file;
mod site;
