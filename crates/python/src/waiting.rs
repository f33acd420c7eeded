//! Long work, done without the GIL while the calling thread shows its progress and watches for Ctrl-C.

use crate::errors::{HereaboutsError, raised};
use hereabouts::{Error, Progress};
use pyo3::prelude::*;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

const GLANCE: Duration = Duration::from_millis(50);

/// The threads to use, and what to call with the stage, the steps done and the steps in all.
#[derive(FromPyObject)]
pub struct Effort(Option<usize>, Option<Py<PyAny>>);

#[derive(Default)]
struct Watch {
    stage: Mutex<(String, usize, usize)>,
    cancelled: AtomicBool,
}

impl Watch {
    /// Every loop in the library reports its steps, so unwinding from here stops any of them.
    fn stage(&self) -> MutexGuard<'_, (String, usize, usize)> {
        if self.cancelled.load(Ordering::Relaxed) {
            resume_unwind(Box::new(()));
        }
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Watch {
    fn begin(&self, stage: &str, steps: usize) {
        *self.stage() = (stage.into(), 0, steps);
    }

    fn step(&self) {
        self.stage().1 += 1;
    }
}

impl Effort {
    pub const USUAL: Self = Self(None, None);

    pub fn spend<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&dyn Progress) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        // A pool for each call, since one that outlived it would hang a forked process.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.0.unwrap_or(0)).build();
        let pool = pool.map_err(|cause| HereaboutsError::new_err(format!("cannot start the threads: {cause}")))?;
        let (watch, (working, ended)) = (Watch::default(), mpsc::channel::<()>());
        let (watch, pool) = (&watch, &pool);
        py.detach(move || {
            std::thread::scope(|scope| {
                let worker = scope.spawn(move || {
                    let _until_it_ends = working;
                    pool.install(|| work(watch))
                });
                let (mut watched, mut shown) = (Ok(()), Default::default());
                while watched.is_ok() && ended.recv_timeout(GLANCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let stage = watch.stage().clone();
                    let news = self.1.as_ref().filter(|_| std::mem::replace(&mut shown, stage.clone()) != stage);
                    watched = Python::attach(|py| {
                        py.check_signals()?;
                        news.map_or(Ok(()), |show| show.call1(py, stage).map(drop))
                    });
                }
                watch.cancelled.store(watched.is_err(), Ordering::Relaxed);
                let outcome = worker.join();
                watched?;
                outcome.unwrap_or_else(|panic| resume_unwind(panic)).map_err(raised)
            })
        })
    }
}
