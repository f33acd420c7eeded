//! Teaching: from posed images to landmarks.

mod adjust;
mod assemble;
mod audit;
mod bundle;
mod calibrate;
mod codebook;
mod conventions;
mod epipolar;
mod extend;
mod findings;
mod floor;
mod least_squares;
mod lens_fit;
mod matching;
mod pairs;
mod poses;
mod reconstruct;
mod review;
mod thin;
mod tracks;
mod triangulate;
mod verify;
mod views;

pub use extend::extend;
use hereabouts_core::{Lesson, Taught, TeachError, seeded};
pub use poses::check as check_poses;
use std::sync::Arc;

pub fn teach(lesson: &Lesson) -> Result<Taught, TeachError> {
    let random = &mut seeded(lesson.seed);
    let drive = views::describe(lesson, None, random)?;
    let explain = |error| conventions::explain(error, lesson, &drive);
    let rigs = calibrate::each_run(lesson, &drive.views).map_err(explain)?;
    let mut bundle = bundle::Bundle::new(&drive.views, rigs);
    let links = verify::link_neighbours(&bundle, lesson.progress);
    let tracks = tracks::join(&drive.views, &links.agreeing);
    let structure = reconstruct::reconstruct(&mut bundle, &tracks, lesson.progress);
    let mut runs = findings::check(lesson, &drive, &bundle, &links, &structure).map_err(explain)?;
    let raised_m = floor::place_mounts(lesson, &bundle, &structure, &mut runs);
    let kept = findings::placed_views(&bundle, &structure);
    let map = Arc::new(assemble::map(lesson, &drive, &bundle, &structure, &kept, raised_m, random));
    audit::unplaced_frames(lesson, &bundle, &structure, &map, &mut runs);
    let trials = review::held_out(lesson, &drive.views, &kept, &map, &runs);
    Ok(Taught { model: map, runs, trials })
}
