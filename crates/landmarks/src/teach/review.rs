//! Tries the finished map on its own frames, each without the views of its own stretch of the drive.

use super::views::View;
use crate::locate::Locator;
use crate::model::LandmarkMap;
use hereabouts_core::{Answerer, Channels, Image, Lesson, Query, RunFindings, Trial, stats, stretches};
use rayon::prelude::*;
use std::sync::Arc;

const TRIALS: usize = 200;

/// `kept` holds the index among `views` of each of the map's views.
pub fn held_out(
    lesson: &Lesson,
    views: &[View],
    kept: &[usize],
    map: &Arc<LandmarkMap>,
    runs: &[RunFindings],
) -> Vec<Trial> {
    let stretch_of = stretches::by_travel(views.iter().map(|view| &view.local_from_base));
    let sound =
        |&index: &usize| runs[views[index].id.run].rejected_poses.binary_search(&views[index].id.frame).is_err();
    let tried = Vec::from_iter(stats::spread(views.len(), TRIALS).filter(sound));
    lesson.progress.begin("Trying the map on held-out stretches", tried.len());
    let trials = tried.into_par_iter().map_init(
        || (Locator::new(map.clone()), Image::default()),
        |(locator, image), index| {
            lesson.progress.step();
            let (id, stretch) = (views[index].id, stretch_of[index]);
            lesson.read(id, Channels::Grey, image).ok()?;
            locator.hide(
                kept.partition_point(|&view| stretch_of[view] < stretch)
                    ..kept.partition_point(|&view| stretch_of[view] <= stretch),
            );
            let verdict = locator.answer(&Query {
                image,
                camera: runs[id.run].camera.as_ref(),
                mount_height_known: true,
                prior: None,
            });
            Some(Trial { frame: id, candidates: verdict.candidates, lookalikes: locator.lookalikes() })
        },
    );
    trials.flatten().collect()
}
