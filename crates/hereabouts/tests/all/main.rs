//! The library from end to end, on simulated sites.

mod accuracy;
mod bad_runs;
mod calibration;
mod fixture;
mod living_maps;
mod map_file;
mod recorded;
mod regression;
mod rooms;
mod site;
mod tracking;
