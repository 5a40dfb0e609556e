//! Threads that do the slow things, so that the window never waits.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Sender, bounded};
use polysign_pipeline::{Pipeline, signs::lessons::Lessons};

use super::{Desk, Wake};
use crate::setup::Engine;

/// What a finished job does to the desk, on the window's thread.
type Apply = Box<dyn FnOnce(&mut Desk) + Send>;
type Job<Tools> = Box<dyn FnOnce(&mut Tools) -> Apply + Send>;

/// What the jobs that run models work with.
pub(super) struct Workshop {
    pub(super) engine: Engine,
    /// For lessons and look-ups, loaded when first needed.
    pub(super) examiner: Option<Pipeline>,
    pub(super) lessons: Lessons,
}

/// Does jobs one at a time, in order.
pub(super) struct Helper<Tools> {
    work: Option<(Sender<Job<Tools>>, JoinHandle<()>)>,
    results: Arc<Mutex<Vec<Apply>>>,
}

impl<Tools: Send + 'static> Helper<Tools> {
    pub(super) fn start(name: &str, mut tools: Tools, wake: Wake) -> io::Result<Self> {
        let ((send, jobs), results) = (bounded::<Job<Tools>>(256), Arc::<Mutex<Vec<Apply>>>::default());
        let done = Arc::clone(&results);
        let thread = thread::Builder::new().name(name.to_owned()).spawn(move || {
            for job in jobs {
                let apply = job(&mut tools);
                done.lock().unwrap_or_else(PoisonError::into_inner).push(apply);
                wake();
            }
        })?;
        Ok(Self { work: Some((send, thread)), results })
    }

    /// Does `work` on the helper's thread, and later `apply` on the window's.
    pub(super) fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tools) -> T + Send + 'static,
        apply: impl FnOnce(&mut Desk, T) + Send + 'static,
    ) {
        let job = move |tools: &mut Tools| -> Apply {
            let outcome = work(tools);
            Box::new(move |desk| apply(desk, outcome))
        };
        // It fails only after a panic on that thread, which has been printed.
        self.work.as_ref().map(|(jobs, _)| jobs.send(Box::new(job)));
    }

    pub(super) fn results(&self) -> Vec<Apply> {
        std::mem::take(&mut self.results.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Waits for the jobs that are left.
    pub(super) fn finish(&mut self) {
        if let Some((jobs, thread)) = self.work.take() {
            drop(jobs);
            thread.join().ok();
        }
    }
}
