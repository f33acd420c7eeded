//! Progress on standard error: a bar on a terminal, and a line for each stage in a log.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::time::Duration;

/// A first stage with fewer steps gets no line in a log: it is over at once.
const LOGGED_STEPS: usize = 2;
/// A log also gets a line this often during a long stage.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Display {
    bar: ProgressBar,
    logged: bool,
}

impl Display {
    pub fn new(quiet: bool) -> Self {
        let bar = ProgressBar::with_draw_target(
            None,
            if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() },
        );
        if let Ok(style) = ProgressStyle::with_template("{msg:38} {wide_bar} {pos}/{len} {elapsed}") {
            bar.set_style(style);
        }
        Self { logged: !quiet && bar.is_hidden(), bar }
    }

    /// Takes the bar off the screen, before results are printed.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl hereabouts::Progress for Display {
    fn begin(&self, stage: &str, steps: usize) {
        if self.logged && (steps >= LOGGED_STEPS || self.bar.length().is_some()) {
            crate::tell(format_args!("{stage}..."));
        }
        self.bar.set_message(stage.to_owned());
        self.bar.set_length(steps as u64);
        self.bar.reset();
    }

    fn step(&self) {
        self.bar.inc(1);
        if self.logged && self.bar.elapsed() > LOG_INTERVAL {
            self.bar.reset_elapsed();
            crate::tell(format_args!("  {} of {}", self.bar.position(), self.bar.length().unwrap_or(0)));
        }
    }
}
