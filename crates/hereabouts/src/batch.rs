//! Answers a whole run, on all threads.

use crate::{Answer, Error, Locator, Map, image_size};
use hereabouts_core::{Progress, Refusal, Run};
use rayon::prelude::*;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Answers each frame on its own, in the run's order. An image that cannot be used gets a refusal.
///
/// It is an error if there are images, but the calibration fits none of them.
pub fn locate_run(map: &Map, run: &Run, progress: &dyn Progress) -> Result<Vec<Answer>, Error> {
    // Only a moving head makes a single image's answer depend on the time.
    let timed = run.frames.iter().any(|frame| frame.mount.is_some()).then(|| crate::synchronise(run, progress));
    let run = timed.as_ref().unwrap_or(run);
    progress.begin("Locating", run.frames.len());
    // One locator for each thread, each taking the next frame, keeps buffers warm and the load even.
    let (next, found) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    (0..rayon::current_num_threads().min(run.frames.len())).into_par_iter().for_each(|_| {
        let mut locator = Locator::new(map, run.calibration);
        let frames = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&frame| frame < run.frames.len());
        let answers = frames.map(|frame| {
            locator.set_head(run.frames[frame].mount);
            (frame, locator.locate_read(|wanted, image| run.images.read(frame, wanted, image)))
        });
        let mut answers: Vec<_> = answers.inspect(|_| progress.step()).collect();
        found.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).append(&mut answers);
    });
    let mut found = found.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    found.sort_unstable_by_key(|&(frame, _)| frame);
    let answers: Vec<Answer> = found.into_iter().map(|(_, answer)| answer).collect();

    check_sizes(map, run, &answers).map(|()| answers)
}

/// Fails if there are images, but the calibration fits none of them.
pub fn check_sizes(map: &Map, run: &Run, answers: &[Answer]) -> Result<(), Error> {
    let count = |refusal| answers.iter().filter(|answer| answer.image_refused == Some(refusal)).count();
    if count(Refusal::WrongSize) > 0 && count(Refusal::WrongSize) + count(Refusal::Unreadable) == answers.len() {
        let actual = image_size::usual(run)?;
        image_size::check_calibration(run, actual)?;
        let taught = map.runs().first().map(|run| run.image_size).unwrap_or_default();
        return Err(Error::OtherCamera { run: run.name.clone(), actual, taught });
    }
    Ok(())
}
