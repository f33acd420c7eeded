//! The layouts of public data sets and of other tools. Each `open` gives `None` for a folder that is not of its kind.

pub mod colmap;
pub mod named_poses;
pub mod room_folders;
pub mod seven_scenes;
pub mod tum;

use crate::Problem;
use hereabouts_core::Run;
use hereabouts_core::timeline::seconds;

/// Why no frame got a pose from a source that spans these times.
pub fn clocks_differ(run: &Run, [first, last]: [i64; 2]) -> String {
    let times = || run.frames.iter().filter_map(|frame| frame.time);
    format!(
        "the images are stamped from {:.3} to {:.3} s, and the poses from {:.3} to {:.3} s, with none close enough; if \
         their clocks differ, give the difference as `--time-offset`",
        times().fold(f64::INFINITY, f64::min),
        times().fold(f64::NEG_INFINITY, f64::max),
        seconds(first),
        seconds(last)
    )
}

/// The numbered lines of a text file that are not blank or comments.
fn data_lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..)
        .zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn number(line: u64, column: &'static str, word: &str) -> Result<f64, Problem> {
    word.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| Problem::NotANumber {
        line,
        column,
        value: format!("{word:.40}"),
    })
}
