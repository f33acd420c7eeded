//! Adds to a map what new runs show and it lacks. Nothing that the map has is moved or dropped.

use super::assemble::QUOTA;
use super::bundle::{Bundle, Rig, Structure};
use super::findings::{MIN_LANDMARKS, landmark_counts};
use super::views::{self, View};
use super::{reconstruct, thin::thin, tracks, verify};
use crate::locate::Locator;
use crate::model::{LandmarkMap, MAX_VIEWS, TaughtView};
use hereabouts_core::{Answerer, Camera, Channels, Image, Lesson, Query, RunFindings, Taught, TeachError, seeded};
use hereabouts_scenes::SceneSearch;
use hereabouts_vision::{CODE_WIDTH, Code, Matcher, code_of};
use nalgebra::Vector3;
use rayon::prelude::*;
use std::sync::Arc;

/// A frame adds nothing if the map already matches this share of its corners.
const KNOWN_SHARE: f32 = 0.4;
/// Nor if a view that is taught this near, in metres and radians, looks this much like it: for a frame that is located,
/// and for one that is not. That bounds the growth.
const NEAR: (f32, f32) = (0.3, 0.3);
const SAME_LOOK: [f32; 2] = [0.8, 0.95];
/// How far rays usually miss under poses that came from the map itself, in radians.
const USUAL_MISS: f64 = 0.005;

/// Each run's poses and camera must be known.
pub fn extend(old: &Arc<LandmarkMap>, lesson: &Lesson) -> Result<Taught, TeachError> {
    let rig = |run: &hereabouts_core::Run| {
        let (lens, mount) = run
            .calibration
            .lens
            .zip(run.calibration.mount)
            .ok_or_else(|| TeachError::NeverTurned { run: run.name.clone() })?;
        Ok(Rig::new(Camera { lens, mount }, Some(lens), Some(mount.base_from_optical), lesson.pose_kind, USUAL_MISS))
    };
    let rigs: Vec<Rig> = lesson.runs.iter().map(rig).collect::<Result<_, TeachError>>()?;
    let drive = views::describe(lesson, Some(old.origin), &mut seeded(lesson.seed))?;
    let mut bundle = Bundle::new(&drive.views, rigs);
    let tracks = tracks::join(&drive.views, &verify::link_neighbours(&bundle, lesson.progress).agreeing);
    let structure = reconstruct::reconstruct(&mut bundle, &tracks, lesson.progress);
    let structure = thin(&bundle, &structure, QUOTA, 0);
    let (counts, codes) = (landmark_counts(&bundle, &structure), novel_codes(old, lesson, &bundle));

    let added =
        Vec::from_iter((0..counts.len()).filter(|&view| counts[view] >= MIN_LANDMARKS && !codes[view].is_empty()));
    if old.views.len() + added.len() > MAX_VIEWS {
        return Err(TeachError::TooManyFrames {
            run: lesson.name(),
            actual: old.views.len() + added.len(),
            limit: MAX_VIEWS,
        });
    }
    let (mut map, layer) = (LandmarkMap::clone(old), old.views.last().map_or(0, |view| view.layer).saturating_add(1));
    let mut seen_by = add_landmarks(&mut map, &structure, &codes, &added);
    for &view in &added {
        let (centre, forward) = axis(&bundle, view);
        map.views.push(TaughtView { centre, forward, layer, room: (lesson.room_of)(drive.views[view].id) });
        map.landmarks_of_view.push(std::mem::take(&mut seen_by[view]));
    }
    map.scenes.add_views(&Vec::from_iter(added.iter().map(|&view| codes[view].clone())));
    let findings = |(run, rig): (usize, &Rig)| RunFindings {
        camera: Some(rig.expected),
        mount_height_known: true,
        unreadable: drive
            .unreadable
            .iter()
            .filter(|(id, _)| id.run == run)
            .map(|(id, cause)| (id.frame, cause.clone()))
            .collect(),
        ..RunFindings::default()
    };
    Ok(Taught {
        model: Arc::new(map),
        runs: bundle.rigs.iter().enumerate().map(findings).collect(),
        trials: Vec::new(),
    })
}

/// Each view's keypoints as the old map would code them. Empty for a view that the map has no need of.
fn novel_codes(old: &Arc<LandmarkMap>, lesson: &Lesson, bundle: &Bundle) -> Vec<Vec<Code>> {
    lesson.progress.begin("Finding what is new", bundle.views.len());
    let start = || (Locator::new(old.clone()), Image::default(), Matcher::default(), SceneSearch::default());
    let each = bundle.views.par_iter().enumerate().map_init(
        start,
        |(locator, image, matcher, search), (index, View { id, keypoints, .. })| {
            lesson.progress.step();
            lesson.read(*id, Channels::Grey, image).ok()?;
            let verdict = locator.answer(&Query {
                image,
                camera: Some(&bundle.rig(index).camera),
                mount_height_known: true,
                prior: None,
            });
            let inliers =
                <&[_; 1]>::try_from(verdict.candidates.as_deref().unwrap_or_default()).ok().map(|[only]| only.inliers);
            let is_known = inliers.is_some_and(|inliers| inliers as f32 > KNOWN_SHARE * keypoints.len() as f32);
            let (codes, (centre, forward)) = (locator.all_codes(), axis(bundle, index));
            matcher.set_queries(&codes);
            old.scenes.score(&codes, matcher, search);
            let is_near =
                |view: &TaughtView| (view.centre - centre).norm() < NEAR.0 && (view.forward - forward).norm() < NEAR.1;
            let is_repeat = search.ranked.iter().any(|&(likeness, view)| {
                likeness > SAME_LOOK[usize::from(inliers.is_none())] && is_near(&old.views[view])
            });
            (!is_known && !is_repeat && codes.len() == keypoints.len()).then_some(codes)
        },
    );
    each.map(Option::unwrap_or_default).collect()
}

/// Adds the landmarks that the `added` views see, and returns those of each view.
fn add_landmarks(map: &mut LandmarkMap, structure: &Structure, codes: &[Vec<Code>], added: &[usize]) -> Vec<Vec<u32>> {
    let mut seen_by = vec![Vec::new(); codes.len()];
    for (position, track) in structure.positions.iter().zip(structure.tracks.iter()) {
        let mut sum = None;
        for seen in track.iter().filter(|seen| added.binary_search(&seen.view()).is_ok()) {
            let sum = sum.get_or_insert([0.0f32; CODE_WIDTH]);
            sum.iter_mut().zip(codes[seen.view()][seen.keypoint()]).for_each(|(sum, value)| *sum += f32::from(value));
            seen_by[seen.view()].push(map.positions.len() as u32);
        }
        if let Some(sum) = sum {
            map.positions.push(position.cast().into());
            map.codes.push(code_of(&sum));
        }
    }
    seen_by
}

/// A view's centre and optical axis.
fn axis(bundle: &Bundle, view: usize) -> (Vector3<f32>, Vector3<f32>) {
    (bundle.local_from_optical[view].translation.vector.cast(), (bundle.local_from_optical[view] * Vector3::z()).cast())
}
