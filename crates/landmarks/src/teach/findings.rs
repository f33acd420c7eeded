//! Judges each run by the finished reconstruction.

use super::bundle::{Bundle, Structure};
use super::verify::Links;
use super::views::{self, Drive};
use hereabouts_core::{Lens, LensModel, Lesson, RunFindings, TeachError, stats};
use nalgebra::Vector2;

/// A view that sees fewer landmarks adds nothing to the map.
pub const MIN_LANDMARKS: usize = 10;
const DETAILED_KEYPOINTS: usize = 400;
/// A recorded pose this many deviations, and this far, from where the images put it is an outlier and not noise.
const MAX_DRIFT: f64 = 8.0;
pub const LEAST_BAD_DRIFT: (f64, f64) = (0.25, 0.1);
/// The most noise that recorded poses may have, in metres and radians.
const MAX_NOISE: (f64, f64) = (0.25, 0.08);
/// Real lenses squeeze the image's corners, or stretch them by less than this.
const MAX_STRETCH: f64 = 1.08;

/// How many landmarks each view sees.
pub fn landmark_counts(bundle: &Bundle, structure: &Structure) -> Vec<usize> {
    let mut counts = vec![0; bundle.views.len()];
    structure.tracks.items().iter().for_each(|seen| counts[seen.view()] += 1);
    counts
}

/// The views that see enough landmarks to be in the map.
pub fn placed_views(bundle: &Bundle, structure: &Structure) -> Vec<usize> {
    landmark_counts(bundle, structure)
        .into_iter()
        .enumerate()
        .filter(|&(_, count)| count >= MIN_LANDMARKS)
        .map(|(view, _)| view)
        .collect()
}

pub fn check(
    lesson: &Lesson,
    drive: &Drive,
    bundle: &Bundle,
    links: &Links,
    structure: &Structure,
) -> Result<Vec<RunFindings>, TeachError> {
    let counts = landmark_counts(bundle, structure);
    let (mut agreeing, mut contradicting) = (vec![0; counts.len()], vec![0; counts.len()]);
    links.agreeing.iter().flat_map(|link| <[_; 2]>::from(link.views)).for_each(|view| agreeing[view] += 1);
    links.contradicting.iter().flat_map(|&views| <[_; 2]>::from(views)).for_each(|view| contradicting[view] += 1);
    let placed = |view: &usize| counts[*view] >= MIN_LANDMARKS;
    let drift = |view: usize| {
        let drift = bundle.drift(view);
        (drift.fixed_rows::<3>(3).norm(), drift.xyz().norm())
    };
    let rejected = |view: &usize| {
        if !placed(view) {
            return contradicting[*view] > agreeing[*view];
        }
        let (metres, radians) = drift(*view);
        let deviations = bundle.drift(*view).component_div(&bundle.rig(*view).pose_deviations).norm();
        deviations > MAX_DRIFT && (metres > LEAST_BAD_DRIFT.0 || radians > LEAST_BAD_DRIFT.1)
    };

    let findings = lesson.runs.iter().enumerate().map(|(index, source)| {
        let (run, views) = (source.name.clone(), views::of_run(bundle.views, index));
        let (placed, rejected): (Vec<_>, Vec<_>) =
            (views.clone().filter(placed).collect(), views.clone().filter(rejected).collect());
        let drifts = placed.iter().map(|&view| drift(view));
        let noise = stats::median(drifts.clone().map(|drift| drift.0)).zip(stats::median(drifts.map(|drift| drift.1)));
        // Plain views cannot be placed whatever their poses, so they are not held against the run.
        let detailed = views.clone().filter(|&view| bundle.views[view].keypoints.len() >= DETAILED_KEYPOINTS).count();
        let Some((metres, radians)) =
            noise.filter(|_| 2 * placed.len() >= detailed && 2 * rejected.len() < placed.len())
        else {
            let agree = placed.len().saturating_sub(rejected.len());
            let evidence =
                format!("only {agree} of {} frames agree with their poses and with other frames", views.len());
            return Err(TeachError::PosesDoNotFit { run, evidence });
        };
        if metres > MAX_NOISE.0 || radians > MAX_NOISE.1 {
            let evidence =
                format!("the images put frames {metres:.2} m and {:.1} degrees from their poses", radians.to_degrees());
            return Err(TeachError::PosesDoNotFit { run, evidence });
        }
        if source.calibration.lens.is_none() && stretches_corners(&bundle.rigs[index].camera.lens) {
            return Err(TeachError::PosesDoNotFit {
                run,
                evidence: "only an impossible lens would explain them".into(),
            });
        }
        let unreadable = drive.unreadable.iter().filter(|(id, _)| id.run == index);
        Ok(RunFindings {
            warning: None,
            camera: Some(bundle.rigs[index].camera),
            mount_height_known: source.calibration.mount.is_some(),
            unreadable: unreadable.map(|(id, cause)| (id.frame, cause.clone())).collect(),
            rejected_poses: rejected.iter().map(|&view| bundle.views[view].id.frame).collect(),
            pose_noise: noise,
        })
    });
    findings.collect()
}

fn stretches_corners(lens: &Lens) -> bool {
    let undistorted = Vector2::from(lens.centre_px).norm() / lens.focal_px[0];
    lens.model == LensModel::PlumbBob
        && lens.unproject(Vector2::zeros()).is_some_and(|corner| undistorted > MAX_STRETCH * corner.norm())
}
