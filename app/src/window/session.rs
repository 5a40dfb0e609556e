//! Runs the pipeline behind the window, and keeps the state that the window draws.

use std::{
    io,
    ops::ControlFlow,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use anyhow::Result;
use eframe::egui;
use polysign_pipeline::{
    Event, Pipeline,
    inference::Runtime,
    signs::{Pack, Style},
    source::{self, Paced, Source, camera::Camera},
};

use super::{
    preview,
    state::{Progress, State},
};
use crate::{
    cli::{SourceChoice, WindowArgs},
    terminal::say,
};

/// What the window captions.
pub struct Feed {
    name: String,
    source: Box<dyn Source>,
    /// Only the demo plays again when it ends.
    is_demo: bool,
    /// Why this is not what was asked for.
    notice: Option<String>,
}

impl Feed {
    /// Opens the chosen source. With no choice that is the camera, or failing that the demo.
    pub fn open(args: &WindowArgs) -> Result<Self> {
        let demo = || Ok(Self { is_demo: true, ..Self::new("Demo".into(), Paced::new(source::demo()?)) });
        match &args.source {
            Some(SourceChoice::File(path)) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                Ok(Self::new(name, Paced::new(source::open(path)?)))
            }
            Some(SourceChoice::Camera(index)) => Ok(Self::new(format!("Camera {index}"), Camera::open(Some(*index))?)),
            None if args.demo => demo(),
            None => match Camera::open(None) {
                Ok(camera) => Ok(Self::new("Camera".into(), camera)),
                Err(error) => {
                    let notice = format!("Showing the demo: {error}");
                    say(&notice);
                    Ok(Self { notice: Some(notice), ..demo()? })
                }
            },
        }
    }

    /// Any source, played once.
    pub fn new(name: String, source: impl Source + 'static) -> Self {
        Self { name, source: Box::new(source), is_demo: false, notice: None }
    }
}

/// A pipeline at work. Dropping it stops the source.
pub struct Session {
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
}

struct Shared {
    state: Mutex<State>,
    stopping: AtomicBool,
    context: egui::Context,
}

impl Session {
    /// Loads the models and starts captioning, on a thread of its own.
    pub fn start(context: &egui::Context, runtime: Runtime, pack: Pack, feed: Feed) -> io::Result<Self> {
        let state = Mutex::new(State::new(feed.name, feed.notice, &runtime));
        let shared = Arc::new(Shared { state, stopping: AtomicBool::new(false), context: context.clone() });
        let work = Arc::clone(&shared);
        let worker = thread::Builder::new().name("session".into()).spawn(move || {
            let outcome = work.caption(&runtime, &pack, feed.source, feed.is_demo);
            let progress = outcome.map_or_else(|error| Progress::Failed(format!("{error:#}")), |()| Progress::Ended);
            work.change(|state| state.progress = progress);
        })?;
        Ok(Self { shared, worker: Some(worker) })
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::Relaxed);
        // A panic there has been printed already.
        self.worker.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.context.request_repaint();
    }

    fn caption(&self, runtime: &Runtime, pack: &Pack, mut source: Box<dyn Source>, is_demo: bool) -> Result<()> {
        let mut pipeline = Pipeline::new(runtime, pack)?;
        let is_stopping = || self.stopping.load(Ordering::Relaxed);
        loop {
            pipeline.run(source, Style::Live, |event| {
                match event {
                    Event::Frame(frame, landmarks) => {
                        let picture = frame.as_ref().map(preview::image_of);
                        self.change(|state| state.show_frame(picture, landmarks));
                    }
                    Event::Captions(update) => self.change(|state| state.show_captions(update)),
                }
                if is_stopping() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if !is_demo || is_stopping() {
                return Ok(());
            }
            source = Box::new(Paced::new(source::demo()?));
            self.change(State::rewind);
        }
    }
}
