//! Turns the reconstruction into the model that is saved.

use super::bundle::{Bundle, Structure};
use super::views::Drive;
use super::{codebook, thin::thin};
use crate::lists::Lists;
use crate::model::{LandmarkMap, TaughtView};
use hereabouts_core::{Lesson, Random, stats};
use hereabouts_scenes::SceneIndex;
use nalgebra::{Vector3, Vector6};
use rayon::prelude::*;

/// The landmarks that a view gets in the map.
pub const QUOTA: usize = 600;
/// A small site keeps up to this many whatever the quota, since its map is small anyway.
const LEAST_LANDMARKS: usize = 20_000;
/// Frames whose drifts are averaged to tell the map's lasting error from the poses' jitter.
const STRETCH: usize = 60;
/// What no drift can show, in metres and radians: the error of the mount, and of the map as a whole.
const UNSEEN_ERROR: [f64; 2] = [0.003, 0.0005];

/// `raised_m` lifts everything, for cameras whose height was found after the adjustment.
pub fn map(
    lesson: &Lesson,
    drive: &Drive,
    bundle: &Bundle,
    structure: &Structure,
    views: &[usize],
    raised_m: f64,
    random: &mut Random,
) -> LandmarkMap {
    lesson.progress.begin("Learning the site's looks", 2);
    let kept = thin(bundle, structure, QUOTA, LEAST_LANDMARKS);
    let looks: Vec<_> = (0..kept.positions.len())
        .into_par_iter()
        .map(|landmark| codebook::mean_look(bundle.views, &kept, landmark))
        .collect();
    let codebook = codebook::learn(bundle.views, &kept, &looks, random);
    lesson.progress.step();

    let codes_of = |&view: &usize| {
        codebook::codes(&codebook, &bundle.views[view].looks.iter().map(|look| look.map(f32::from)).collect::<Vec<_>>())
    };
    let scenes = SceneIndex::learn(&views.par_iter().map(codes_of).collect::<Vec<_>>(), random);
    lesson.progress.step();

    let raise = Vector3::z() * raised_m;
    let sightings =
        kept.tracks.iter().zip(0..).flat_map(|(track, landmark)| track.iter().map(move |seen| (seen.view(), landmark)));
    let landmarks_of_view = Lists::grouped(bundle.views.len(), sightings);
    let taught_view = |&view: &usize| TaughtView {
        centre: (bundle.local_from_optical[view].translation.vector + raise).cast(),
        forward: (bundle.local_from_optical[view] * Vector3::z()).cast(),
        layer: 0,
        room: (lesson.room_of)(bundle.views[view].id),
    };
    LandmarkMap {
        origin: drive.origin,
        pose_kind: lesson.pose_kind,
        accuracy: accuracy(bundle, views),
        projection: drive.basis.then(&codebook),
        positions: kept.positions.iter().map(|position| (position + raise).cast().into()).collect(),
        codes: codebook::codes(&codebook, &looks),
        views: views.iter().map(taught_view).collect(),
        landmarks_of_view: views.iter().map(|&view| landmarks_of_view[view].iter().copied()).collect(),
        scenes,
        rooms: lesson.rooms,
    }
}

/// What the map and the recorded poses still disagree by over a stretch, where jitter has averaged out.
fn accuracy(bundle: &Bundle, views: &[usize]) -> [f64; 2] {
    let drift_in_local = |&view: &usize| {
        let (drift, turn) = (bundle.drift(view), bundle.views[view].local_from_base.rotation);
        Vector6::from_iterator(
            (turn * drift.xyz()).iter().chain(&(turn * drift.fixed_rows::<3>(3).into_owned())).copied(),
        )
    };
    let drifts: Vec<_> = views.iter().map(drift_in_local).collect();
    let stretch = STRETCH.min(drifts.len().div_ceil(6)).max(1);
    let means: Vec<Vector6<f64>> =
        drifts.windows(stretch).map(|part| part.iter().sum::<Vector6<f64>>() / stretch as f64).collect();
    // 95% of normal values lie within two deviations; a high rank, since such errors have long tails.
    let deviation = |axis: usize| stats::quantile(means.iter().map(|mean| mean[axis].abs()), 0.95).unwrap_or(0.0) / 2.0;
    let [metres, radians] = [3..6, 0..3].map(|axes| axes.map(deviation).fold(0.0, f64::max));
    [metres.hypot(UNSEEN_ERROR[0]), radians.hypot(UNSEEN_ERROR[1])]
}
