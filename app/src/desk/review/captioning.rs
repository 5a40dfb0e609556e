//! Captions one signer of a recording in the background. Dropping it cancels the work.

use std::{
    io,
    ops::ControlFlow,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use polysign_pipeline::{
    Controls, Event,
    captions::Caption,
    signs::Style,
    source::{self, MAX_SIDE},
};

use crate::{desk::Wake, setup::Engine};

/// How often the window is woken for progress alone.
const REPORTING: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct News {
    pub(super) captions: Vec<Caption>,
    pub(super) reached: Duration,
    pub(super) outcome: Option<Result<()>>,
}

pub(super) struct Captioning {
    pub(super) track: usize,
    news: Arc<Mutex<News>>,
}

impl Captioning {
    pub(super) fn start(
        engine: Engine,
        controls: Controls,
        path: PathBuf,
        track: usize,
        start: Duration,
        wake: Wake,
    ) -> io::Result<Self> {
        let news = Arc::new(Mutex::new(News { reached: start, ..News::default() }));
        let shared = Arc::downgrade(&news);
        let tell = move |change: &mut dyn FnMut(&mut News)| match shared.upgrade() {
            Some(news) => {
                change(&mut news.lock().unwrap_or_else(PoisonError::into_inner));
                ControlFlow::Continue(())
            }
            None => ControlFlow::Break(()),
        };
        thread::Builder::new().name("captioning".into()).spawn(move || {
            let mut woken = Instant::now();
            let run = || {
                engine.pipeline(controls)?.run(
                    source::open_from(&path, start, MAX_SIDE)?,
                    Style::Recording,
                    |mut event| {
                        if woken.elapsed() >= REPORTING {
                            woken = Instant::now();
                            wake();
                        }
                        tell(&mut |news| match &mut event {
                            Event::Frame(_, landmarks) => news.reached = start + landmarks.time,
                            Event::Captions(update) => {
                                update.finished.iter_mut().for_each(|caption| caption.delay(start));
                                news.captions.append(&mut update.finished);
                            }
                        })
                    },
                )?;
                Ok(())
            };
            let mut outcome = Some({ run }());
            let _ = tell(&mut |news| news.outcome = outcome.take());
            wake();
        })?;
        Ok(Self { track, news })
    }

    pub(super) fn news(&self) -> News {
        let mut news = self.news.lock().unwrap_or_else(PoisonError::into_inner);
        News { captions: std::mem::take(&mut news.captions), reached: news.reached, outcome: news.outcome.take() }
    }
}
