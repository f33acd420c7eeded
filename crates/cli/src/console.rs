//! What every command does around its work: opening runs, guarding outputs, warning and printing.

use crate::failure::Failure;
use crate::progress::Display;
use crate::tell;
use hereabouts::{Answer, Map, Run, RunOptions, open_runs};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Frames named in warnings, for each run and cause.
const NAMED: usize = 5;

pub struct Console {
    pub json: bool,
    pub quiet: bool,
    pub progress: Display,
}

impl Console {
    /// Opens runs, and says what was found in them.
    pub fn open(&self, paths: &[PathBuf], options: &RunOptions) -> Result<Vec<Run>, Failure> {
        let runs = open_runs(paths, options)?;
        for run in &runs {
            run.notes
                .iter()
                .filter(|_| !self.quiet)
                .for_each(|(label, note)| tell(format_args!("{}: {label}: {note}", run.name)));
            warn(run, run.warnings.iter().cloned());
        }
        Ok(runs)
    }

    pub fn print(&self, json: serde_json::Value, text: String) -> Result<(), Failure> {
        self.progress.clear();
        Ok(writeln!(io::stdout(), "{}", if self.json { json.to_string() } else { text })?)
    }
}

pub fn warn_of_answers(map: &Map, run: &Run, answers: &[Answer]) {
    let faults = hereabouts::check_camera(map, run, answers).into_iter();
    warn(
        run,
        faults.map(|fault| {
            format!("the poses are off, because the camera is not as calibrated: {fault}; see `hereabouts calibrate`")
        }),
    );
    let details =
        run.frames.iter().zip(answers).filter_map(|(frame, answer)| Some((&frame.image, answer.detail.as_ref()?)));
    warn(run, details.map(|(image, detail)| format!("cannot use {image}: {detail}")));
}

pub fn warn(run: &Run, mut warnings: impl Iterator<Item = String>) {
    warnings.by_ref().take(NAMED).for_each(|warning| tell(format_args!("warning: {}: {warning}", run.name)));
    if let more @ 1.. = warnings.count() {
        tell(format_args!("warning: {}: and {more} more like it", run.name));
    }
}

/// Fails before any work is done if the output cannot be written, or would replace an input.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    hereabouts::check_writable(output)?;
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let mut files = inputs
        .into_iter()
        .flat_map(|input| hereabouts::RUN_FILES.map(|name| input.join(name)).into_iter().chain([input.clone()]));
    if hereabouts::Bag::is_at(output) {
        return Err(Failure::OutputIsInput(output.into()));
    }
    match files.any(|file| file.canonicalize().is_ok_and(|file| file == existing)) {
        true => Err(Failure::OutputIsInput(output.into())),
        false => Ok(()),
    }
}
