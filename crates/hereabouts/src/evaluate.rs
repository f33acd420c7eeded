//! Scores a map against a run's own truth.

use crate::{Answer, Error, Map, RoomScores, locate_run};
use hereabouts_core::{Estimate, Frame, Pose, PoseKind, Progress, Refusal, Run, pose, stats};
use serde::Serialize;
use std::collections::BTreeMap;

/// The bounds that accuracy is counted within.
const BOUNDS: [Bound; 4] = [Bound::new(0.05, 2.0), Bound::new(0.1, 5.0), Bound::new(0.25, 5.0), Bound::new(0.5, 10.0)];
/// The 95th percentile of chi-squared with two degrees of freedom.
const ELLIPSE_95: f64 = 5.991;

/// A limit on both position and rotation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Bound {
    pub metres: f64,
    pub degrees: f64,
}

impl Bound {
    /// Past this an answer is wrong, and not just imprecise, unless the caller says otherwise.
    pub const WRONG: Self = Self::new(0.5, 10.0);

    const fn new(metres: f64, degrees: f64) -> Self {
        Self { metres, degrees }
    }

    pub(crate) fn holds(self, error: Self) -> bool {
        error.metres <= self.metres && error.degrees <= self.degrees
    }
}

/// How many frames were answered within a bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Within {
    #[serde(flatten)]
    pub bound: Bound,
    pub frames: usize,
}

/// The errors of the answered frames.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct ErrorSpread {
    pub median: f64,
    pub mean: f64,
    pub percentile_99: f64,
    pub worst: f64,
}

/// A run's score. A robot's errors are on the floor and in yaw; a hand-held camera's are in space and about any axis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The run's name.
    pub run: String,
    /// All its frames.
    pub frames: usize,
    /// Those that got a pose.
    pub answered: usize,
    /// The others, by status.
    pub refusals: BTreeMap<&'static str, usize>,
    /// Frames with a true pose.
    pub with_pose: usize,
    /// Those of them that got a pose.
    pub compared: usize,
    /// Those within each bound.
    pub within: Vec<Within>,
    /// Those past `wrong_beyond`.
    pub wrong: usize,
    /// What counted as wrong.
    pub wrong_beyond: Bound,
    /// Those whose 95% ellipse holds the true x and y.
    pub inside_95_ellipse: usize,
    /// Their position errors.
    pub error_m: Option<ErrorSpread>,
    /// Their rotation errors.
    pub error_degrees: Option<ErrorSpread>,
    /// Frames with a true room.
    pub with_room: usize,
    /// Those of them that got it.
    pub room_right: usize,
    /// Their confusion matrix, and the measures from it.
    pub rooms: Option<RoomScores>,
    /// Each frame's answer.
    #[serde(skip)]
    pub answers: Vec<Answer>,
    /// Each frame's error, where it has both an answer and a true pose.
    #[serde(skip)]
    pub errors: Vec<Option<Bound>>,
}

/// Locates every frame of a run, and compares each answer with the frame's own pose and room.
pub fn evaluate(map: &Map, run: &Run, wrong_beyond: Bound, progress: &dyn Progress) -> Result<Evaluation, Error> {
    check_truth(map, run)?;
    let run = &crate::synchronise(run, progress);
    Ok(score(run.name.clone(), run.pose_kind, &run.frames, locate_run(map, run, progress)?, wrong_beyond))
}

/// As [`evaluate`], but the frames are tracked in order, with their odometry.
pub fn evaluate_tracking(
    map: &Map,
    run: &Run,
    wrong_beyond: Bound,
    progress: &dyn Progress,
) -> Result<Evaluation, Error> {
    check_truth(map, run)?;
    let run = &crate::synchronise(run, progress);
    Ok(score(run.name.clone(), run.pose_kind, &run.frames, crate::track_run(map, run, progress)?, wrong_beyond))
}

/// Fails if the run has nothing that the map's answers can be compared with.
fn check_truth(map: &Map, run: &Run) -> Result<(), Error> {
    let posed = run.frames.iter().any(|frame| frame.map_from_base.is_some());
    if !posed && run.frames.iter().all(|frame| frame.room.is_none()) {
        return Err(Error::NoTruth {
            run: run.name.clone(),
            why: run.why_no_poses.clone().unwrap_or("give the columns x, y and yaw, or room".into()),
        });
    }
    if posed && map.method.gives_poses() && run.pose_kind != map.pose_kind() {
        return Err(Error::MixedPoseKinds { run: run.name.clone() });
    }
    Ok(())
}

pub(crate) fn score(
    run: String,
    kind: PoseKind,
    frames: &[Frame],
    answers: Vec<Answer>,
    wrong_beyond: Bound,
) -> Evaluation {
    // A map of rooms is not scored on poses that it cannot give.
    let names_rooms = answers.iter().any(|answer| matches!(answer.outcome, Err(Refusal::RoomOnly | Refusal::Unknown)));
    let with_pose = frames.iter().filter(|frame| frame.map_from_base.is_some() && !names_rooms).count();
    let with_room = frames.iter().filter(|frame| frame.room.is_some()).count();
    let scored = || frames.iter().zip(&answers);
    let compared =
        || scored().filter_map(|(frame, answer)| Some((answer.outcome.as_ref().ok()?, frame.map_from_base?)));
    let error_of =
        |(frame, answer): (&Frame, &Answer)| Some(error(kind, answer.outcome.as_ref().ok()?, &frame.map_from_base?));
    let each_error: Vec<Option<Bound>> = scored().map(error_of).collect();
    let errors: Vec<Bound> = each_error.iter().flatten().copied().collect();
    let within = |bound: Bound| errors.iter().filter(|&&error| bound.holds(error)).count();
    let mut refusals = BTreeMap::new();
    answers
        .iter()
        .filter(|answer| answer.outcome.is_err())
        .for_each(|answer| *refusals.entry(answer.status()).or_default() += 1);
    let room_of = |answer: &Answer| answer.room.as_ref().map(|room| room.name.clone());
    let named = scored().filter_map(|(frame, answer)| {
        Some((frame.room.as_deref()?, answer.room.as_ref().map(|room| room.name.as_str())))
    });
    Evaluation {
        run,
        rooms: RoomScores::of(named),
        frames: answers.len(),
        answered: answers.len() - refusals.values().sum::<usize>(),
        refusals,
        with_pose,
        compared: errors.len(),
        within: BOUNDS.map(|bound| Within { bound, frames: within(bound) }).into(),
        wrong: errors.len() - within(wrong_beyond),
        wrong_beyond,
        inside_95_ellipse: compared().filter(|(estimate, truth)| ellipse_holds(estimate, truth)).count(),
        error_m: spread(errors.iter().map(|error| error.metres)),
        error_degrees: spread(errors.iter().map(|error| error.degrees)),
        with_room,
        room_right: scored().filter(|(frame, answer)| frame.room.is_some() && frame.room == room_of(answer)).count(),
        answers,
        errors: each_error,
    }
}

fn error(kind: PoseKind, estimate: &Estimate, truth: &Pose) -> Bound {
    let (metres, radians) = match kind {
        PoseKind::Base => pose::gap(&pose::flattened(&estimate.map_from_base), &pose::flattened(truth)),
        PoseKind::Camera => pose::gap(&estimate.map_from_base, truth),
    };
    Bound::new(metres, radians.to_degrees())
}

fn ellipse_holds(estimate: &Estimate, truth: &Pose) -> bool {
    let miss = (estimate.map_from_base.translation.vector - truth.translation.vector).xy();
    estimate
        .covariance
        .fixed_view::<2, 2>(0, 0)
        .cholesky()
        .is_some_and(|factor| miss.dot(&factor.solve(&miss)) <= ELLIPSE_95)
}

fn spread(errors: impl ExactSizeIterator<Item = f64> + Clone) -> Option<ErrorSpread> {
    let at = |share| stats::quantile(errors.clone(), share);
    let mean = errors.clone().sum::<f64>() / errors.len() as f64;
    Some(ErrorSpread { median: at(0.5)?, mean, percentile_99: at(0.99)?, worst: at(1.0)? })
}
