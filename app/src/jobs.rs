//! Background work, so that the window never waits.
//!
//! A [`Worker`] is a named thread that does jobs in order. A [`Job`] is the window's handle on one: it is polled each
//! frame, and dropping it cancels the work. A job that panics ends with an error like any other.

use std::{
    cell::OnceCell,
    io,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Sender, bounded};

const MOST_WAITING: usize = 256;
/// How often a job that is waiting looks whether it was cancelled.
const POLLING: Duration = Duration::from_millis(20);

/// Asks the window to draw again, from any thread.
pub(crate) type Wake = Arc<dyn Fn() + Send + Sync>;

type Task<Tools> = Box<dyn FnOnce(&mut Tools) + Send>;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A job's own side of its [`Job`].
pub(crate) struct Link<News = ()> {
    news: Mutex<News>,
    is_cancelled: AtomicBool,
    is_worker_closing: Arc<AtomicBool>,
    wake: Wake,
}

impl<News> Link<News> {
    /// A long job asks this as it goes, and returns early.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed) || self.is_worker_closing.load(Ordering::Relaxed)
    }

    /// What the job has for the window so far. The window sees it on its next frame, which [`Self::wake`] asks for.
    pub(crate) fn news(&self) -> MutexGuard<'_, News> {
        locked(&self.news)
    }

    pub(crate) fn wake(&self) {
        (self.wake)();
    }

    /// Sleeps, but not once the job is cancelled.
    pub(crate) fn sleep(&self, time: Duration) {
        let started = Instant::now();
        while started.elapsed() < time && !self.is_cancelled() {
            thread::sleep(POLLING);
        }
    }
}

/// Work that is waiting, running or done. `News` is what it reports on the way.
#[must_use = "dropping a job cancels it"]
pub(crate) struct Job<T, News = ()> {
    link: Arc<Link<News>>,
    outcome: Arc<Mutex<Option<Result<T>>>>,
}

impl<T, News> Job<T, News> {
    /// Its outcome, once, when it has ended. Ask this before [`Self::news`], so that the last news is not missed.
    pub(crate) fn outcome(&self) -> Option<Result<T>> {
        locked(&self.outcome).take()
    }

    pub(crate) fn news(&self) -> MutexGuard<'_, News> {
        self.link.news()
    }
}

impl<T, News> Drop for Job<T, News> {
    fn drop(&mut self) {
        self.link.is_cancelled.store(true, Ordering::Relaxed);
    }
}

/// The outcome of the job in a slot, which is emptied, if the job has ended.
pub(crate) fn finished<T, News>(slot: &mut Option<Job<T, News>>) -> Option<Result<T>> {
    slot.as_ref()?.outcome().inspect(|_| *slot = None)
}

/// The same for a list.
pub(crate) fn all_finished<T>(jobs: &mut Vec<Job<T>>) -> Vec<Result<T>> {
    let mut outcomes = Vec::new();
    jobs.retain(|job| job.outcome().map(|outcome| outcomes.push(outcome)).is_none());
    outcomes
}

struct Running<Tools> {
    tasks: Sender<Task<Tools>>,
    thread: JoinHandle<()>,
}

/// Does jobs one at a time, in order, with some `Tools` that only they use. Its thread starts with the first job.
/// Dropping it cancels its jobs, and waits for the thread, so that no model is still running when the program ends.
pub(crate) struct Worker<Tools = ()> {
    name: &'static str,
    tools: Arc<Mutex<Tools>>,
    running: OnceCell<io::Result<Running<Tools>>>,
    is_closing: Arc<AtomicBool>,
    is_awaited: bool,
    wake: Wake,
}

impl<Tools: Send + 'static> Worker<Tools> {
    pub(crate) fn new(name: &'static str, tools: Tools, wake: &Wake) -> Self {
        let (tools, wake) = (Arc::new(Mutex::new(tools)), Arc::clone(wake));
        Self { name, tools, running: OnceCell::new(), is_closing: Arc::default(), is_awaited: true, wake }
    }

    /// For jobs that wait on a person, whom closing the window must not wait for.
    pub(crate) fn detached(mut self) -> Self {
        self.is_awaited = false;
        self
    }

    /// Queues a job, which is skipped if it is cancelled before its turn. `name` completes "cannot …".
    pub(crate) fn run<T: Send + 'static, News: Default + Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Tools, &Link<News>) -> Result<T> + Send + 'static,
    ) -> Job<T, News> {
        self.queue(
            name,
            move |tools, link| if link.is_cancelled() { Err(anyhow!("it was cancelled")) } else { work(tools, link) },
        )
    }

    /// Queues a job that is done even if its handle is dropped or the window closes, as a save must be.
    pub(crate) fn run_to_end<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Tools) -> Result<T> + Send + 'static,
    ) -> Job<T> {
        self.queue(name, move |tools, _| work(tools))
    }

    fn queue<T: Send + 'static, News: Default + Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Tools, &Link<News>) -> Result<T> + Send + 'static,
    ) -> Job<T, News> {
        let link = Arc::new(Link {
            news: Mutex::default(),
            is_cancelled: AtomicBool::new(false),
            is_worker_closing: Arc::clone(&self.is_closing),
            wake: Arc::clone(&self.wake),
        });
        let job = Job { link: Arc::clone(&link), outcome: Arc::default() };
        let (slot, worker) = (Arc::clone(&job.outcome), self.name);
        let task = move |tools: &mut Tools| {
            let started = Instant::now();
            log::debug!("{worker}: {name}: started");
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(tools, &link))).unwrap_or_else(|panic| {
                let cause =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(anyhow!("cannot {name}, through a fault in Polysign: {}", cause.unwrap_or("it panicked")))
            });
            let end = if link.is_cancelled() {
                "cancelled"
            } else if outcome.is_ok() {
                "done"
            } else {
                "failed"
            };
            log::debug!("{worker}: {name}: {end} after {:.1?}", started.elapsed());
            *locked(&slot) = Some(outcome);
            link.wake();
        };
        match self.running.get_or_init(|| self.start()) {
            // The thread catches every panic, so it outlives the queue.
            Ok(running) => drop(running.tasks.send(Box::new(task))),
            Err(error) => {
                *locked(&job.outcome) = Some(Err(anyhow!("cannot {name}: no thread could be started: {error}")));
            }
        }
        job
    }

    fn start(&self) -> io::Result<Running<Tools>> {
        let ((tasks, queue), tools) = (bounded::<Task<Tools>>(MOST_WAITING), Arc::clone(&self.tools));
        let work = move || queue.iter().for_each(|task| task(&mut locked(&tools)));
        Ok(Running { tasks, thread: thread::Builder::new().name(self.name.to_owned()).spawn(work)? })
    }
}

impl<Tools> Drop for Worker<Tools> {
    fn drop(&mut self) {
        self.is_closing.store(true, Ordering::Relaxed);
        if let Some(Ok(Running { tasks, thread })) = self.running.take().filter(|_| self.is_awaited) {
            drop(tasks);
            thread.join().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker() -> Worker<Vec<u8>> {
        Worker::new("test", Vec::new(), &(Arc::new(|| ()) as Wake))
    }

    fn wait<T>(job: &Job<T>) -> Result<T> {
        std::iter::repeat_with(|| job.outcome()).inspect(|_| thread::yield_now()).flatten().next().unwrap()
    }

    fn until_cancelled(worker: &Worker<Vec<u8>>) -> Job<()> {
        worker.run("wait", |_, link| {
            link.sleep(Duration::MAX);
            Ok(())
        })
    }

    #[test]
    fn a_panic_is_an_error_and_the_next_job_still_runs() {
        let worker = worker();
        let (broken, next): (Job<()>, _) =
            (worker.run("count", |_, _| panic!("no {}", 7)), worker.run("go on", |_, _| Ok(1)));
        assert_eq!(wait(&broken).unwrap_err().to_string(), "cannot count, through a fault in Polysign: no 7");
        assert_eq!(wait(&next).unwrap(), 1);
    }

    #[test]
    fn dropping_a_job_stops_or_skips_it() {
        let worker = worker();
        let running = until_cancelled(&worker);
        let skipped: Job<()> = worker.run("add", |done, _| {
            done.push(1);
            Ok(())
        });
        drop((skipped, running));
        assert_eq!(wait(&worker.run("look", |done, _| Ok(done.len()))).unwrap(), 0);
    }

    #[test]
    fn closing_cancels_what_runs_and_still_saves() {
        let worker = worker();
        let (_running, save) = (until_cancelled(&worker), worker.run_to_end("save", |_| Ok("saved")));
        drop(worker);
        assert_eq!(save.outcome().unwrap().unwrap(), "saved");
    }
}
