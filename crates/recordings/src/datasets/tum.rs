//! TUM RGB-D folders, and TUM trajectories: a line of `time x y z qx qy qz qw` for each pose.

use super::{clocks_differ, data_lines, number};
use crate::error::reading;
use crate::listing::{name_of, visible_entries};
use crate::ros::messages;
use crate::{ImageFiles, Problem, ReadError};
use hereabouts_core::timeline::{Reach, Timeline, nanoseconds};
use hereabouts_core::{Frame, Placement, Pose, PoseKind, Run, Trajectory, pose};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const COLUMNS: [&str; 8] = ["time", "x", "y", "z", "qx", "qy", "qz", "qw"];
const USUAL_NAMES: [&str; 3] = ["groundtruth.txt", "trajectory.txt", "poses.txt"];
/// Poses that all lie this near one level, and lean less than this in radians, are a robot's base.
const ON_FLOOR: (f64, f64) = (0.15, 0.15);

struct Poses(Timeline);

impl Trajectory for Poses {
    fn at(&self, time: i64) -> Placement {
        Placement { map_from_base: self.0.at(time, Reach::MOTION), ..Placement::default() }
    }
}

/// A folder with `rgb.txt`: a time and a file on each line.
pub fn open(folder: &Path) -> Result<Option<Run>, ReadError> {
    let list = folder.join("rgb.txt");
    let frame = |(line, text): (u64, &str)| {
        let (time, image) =
            text.split_once(char::is_whitespace).ok_or(Problem::RowLength { line, actual: 1, expected: 2 })?;
        Ok(Frame { image: image.trim().into(), time: Some(number(line, "time", time)?), ..Frame::default() })
    };
    let read = || {
        let frames: Vec<Frame> =
            data_lines(&std::fs::read_to_string(&list)?).map(frame).collect::<Result<_, Problem>>()?;
        let images = ImageFiles(frames.iter().map(|frame| folder.join(&frame.image)).collect());
        if frames.is_empty() {
            Err(Problem::NoFrames)
        } else {
            Ok(Run::new(folder.display().to_string(), frames, images))
        }
    };
    list.exists().then(|| reading(&list, read)).transpose()
}

/// The folder's own trajectory: one with a usual name, or its only `.tum` file.
pub fn trajectory_in(folder: &Path) -> Result<Option<PathBuf>, ReadError> {
    let usual = USUAL_NAMES.iter().map(|name| folder.join(name)).find(|path| path.exists());
    let mut named = visible_entries(folder)?;
    named.retain(|path| {
        usual.is_none() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tum"))
    });
    if named.len() > 1 {
        let candidates = Vec::from_iter(named.iter().map(|path| name_of(path))).join(", ");
        return reading(folder, || Err(Problem::Choice { what: "trajectories", candidates, option: "trajectory" }));
    }
    Ok(usual.or(named.pop()))
}

/// Gives a run the poses of a trajectory: by its frames' times, by times that their names hold, or else one for one.
pub fn attach(run: &mut Run, path: &Path) -> Result<(), ReadError> {
    reading(path, || {
        let mut samples = parse(&std::fs::read_to_string(path)?)?;
        let level = samples.first().ok_or_else(|| Problem::Syntax("it holds no poses".into()))?.1.translation.z;
        let lean = |pose: &Pose| pose::gap(&pose::flattened(pose), pose).1;
        let on_floor =
            samples.iter().all(|(_, pose)| (pose.translation.z - level).abs() < ON_FLOOR.0 && lean(pose) < ON_FLOOR.1);
        samples.iter_mut().filter(|_| on_floor).for_each(|sample| sample.1 = pose::flattened(&sample.1));
        let range = [samples[0].0, samples[samples.len() - 1].0];
        let how = time_frames(run, &samples)?;
        run.pose_kind = if on_floor { PoseKind::Base } else { PoseKind::Camera };
        run.notes.push(("poses", format!("{}, {how}", path.display())));
        run.why_no_poses = Some(clocks_differ(run, range));
        run.follow(Arc::new(Poses(Timeline::from_iter(samples))));
        Ok(())
    })
}

fn time_frames(run: &mut Run, samples: &[(i64, Pose)]) -> Result<&'static str, Problem> {
    if run.frames.iter().all(|frame| frame.time.is_some()) {
        return Ok("by time");
    }
    // A plain count such as 000123 is no time; seconds have a point, and nanoseconds many digits.
    let time_of = |frame: &Frame| match Path::new(&frame.image).file_stem()?.to_str()? {
        stem if stem.contains('.') => stem.parse().ok().filter(|seconds: &f64| seconds.is_finite()),
        stem if stem.len() >= 18 => stem.parse().ok().map(hereabouts_core::timeline::seconds),
        _ => None,
    };
    let (times, how): (Vec<f64>, _) = match run.frames.iter().map(time_of).collect() {
        Some(times) => (times, "by the times in the images' names"),
        None if samples.len() == run.frames.len() => (
            samples.iter().map(|sample| hereabouts_core::timeline::seconds(sample.0)).collect(),
            "one for each image in order",
        ),
        None => {
            let (poses, images) = (samples.len(), run.frames.len());
            return Err(Problem::Syntax(format!(
                "it has {poses} poses for {images} images; give one for each, or name the images by their times"
            )));
        }
    };
    run.frames.iter_mut().zip(times).for_each(|(frame, time)| frame.time = Some(time));
    Ok(how)
}

/// Cells may be parted by spaces, tabs or commas, and the first line may name them.
pub fn parse(text: &str) -> Result<Vec<(i64, Pose)>, Problem> {
    let mut samples: Vec<(i64, Pose)> = Vec::new();
    for (index, (line, text)) in data_lines(text).enumerate() {
        let words = Vec::from_iter(text.split([' ', '\t', ',']).filter(|word| !word.is_empty()));
        if index == 0 && words.iter().all(|word| word.parse::<f64>().is_err()) {
            continue;
        }
        let words: [&str; 8] = words.try_into().map_err(|words: Vec<_>| {
            Problem::Syntax(format!("line {line} has {} cells, but a pose has 8: {}", words.len(), COLUMNS.join(" ")))
        })?;
        let numbers: Vec<f64> =
            COLUMNS.iter().zip(words).map(|(column, word)| number(line, column, word)).collect::<Result<_, _>>()?;
        let pose = messages::Pose {
            position: std::array::from_fn(|axis| numbers[1 + axis]),
            orientation: std::array::from_fn(|axis| numbers[4 + axis]),
        };
        let pose = pose
            .checked()
            .ok_or_else(|| Problem::Syntax(format!("line {line}: the last four numbers are not a unit quaternion")))?;
        if samples.last().is_some_and(|last| last.0 > nanoseconds(numbers[0])) {
            return Err(Problem::Syntax(format!("line {line}: time goes back")));
        }
        samples.push((nanoseconds(numbers[0]), pose));
    }
    crate::units::check_positions(
        samples.iter().map(|(time, pose)| (Some(hereabouts_core::timeline::seconds(*time)), pose)),
    )?;
    Ok(samples)
}
