//! A recogniser that reads what a test says was signed, and a camera that shows what a test sends. With them the
//! window's tests hold whatever the models are.

use std::{
    ops::{ControlFlow, Range},
    path::Path,
    sync::Arc,
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender, bounded};
use polysign::{live::Feed, window::Options};
use polysign_pipeline::{
    Controls, Event, Recogniser, RecogniserError,
    audio::SoundSource,
    captions::Captioner,
    landmarks::Landmarks,
    language::Language,
    signs::{Alternative, Evidence, Reading, Sign, Style},
    source::{Moment, Source, SourceError},
    utterance::{Origin, Utterance},
};

use super::driver::App;
use crate::support::{DEMO_SIGNS, demo_between};

#[derive(Clone, Default)]
pub struct Script {
    /// The signs that will be read, in order, on the window's own clock.
    pub signs: Vec<Sign>,
    /// What a recording's sound is taken to say. With none, speech is left to the real model.
    speech: Vec<Utterance>,
    stall: Option<Duration>,
}

impl Script {
    /// About what the demo signs: three phrases, six seconds apart. Only NOW is unsure.
    pub fn demo() -> Self {
        let mut script = DEMO_SIGNS
            .chunks(3)
            .zip([0.0, 6.0, 12.0])
            .fold(Self::default(), |script, (words, at)| script.phrase(at, words));
        script.signs[8].confidence = 0.8;
        script
    }

    /// Adds signs of 0.75 s each, 1.25 s apart, from half a second after `at`. Their alternatives are "open" and "read".
    pub fn phrase(mut self, at: f64, words: &[&str]) -> Self {
        for (place, word) in (0..).zip(words) {
            let start = at + 0.5 + 1.25 * f64::from(place);
            let evidence =
                Evidence { share: 1.0 / 3.0, times: vec![start + 0.25, start + 0.5], attention: vec![0.3, 0.7] };
            self.signs.push(Sign {
                word: Some((*word).to_owned()),
                start: Duration::from_secs_f64(start),
                end: Duration::from_secs_f64(start + 0.75),
                confidence: 0.95,
                alternatives: ["open", "read"].map(|word| Alternative { word: word.into(), confidence: 0.024 }).into(),
                channels: [(); 3].map(|()| evidence.clone()),
                ..Sign::default()
            });
        }
        self
    }

    /// Adds a line of English speech, between two times in seconds.
    pub fn spoken(mut self, during: Range<f64>, text: &str) -> Self {
        let times = Duration::from_secs_f64(during.start)..Duration::from_secs_f64(during.end);
        self.speech
            .push(Utterance { language: Some(Language::En), ..Utterance::of_text(Origin::Spoken, times, text.into()) });
        self
    }

    /// A reading that starts from zero gets no further than this until it is cancelled.
    pub fn stalling_at(self, seconds: f64) -> Self {
        Self { stall: Some(Duration::from_secs_f64(seconds)), ..self }
    }

    /// The window, with this in place of the models.
    pub fn open(self, home: &Path, args: &[&str], feed: Option<Feed>) -> App {
        let speech = Speech(self.speech.clone());
        let change = |options: &mut Options| {
            options.feed = feed;
            options.recogniser = Some(Arc::new(move |controls| Box::new(Scripted(self.clone(), controls))));
        };
        App::launched(home, args, change, |launch| {
            if !speech.0.is_empty() {
                launch.set_listener(Arc::new(move || Box::new(speech.clone())));
            }
        })
    }
}

#[derive(Clone)]
struct Speech(Vec<Utterance>);

impl Recogniser<Box<dyn SoundSource>> for Speech {
    fn recognise(
        &mut self,
        _: Box<dyn SoundSource>,
        _: Style,
        start: Duration,
        on_event: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), RecogniserError> {
        let _ = self.0.iter().filter(|line| line.start >= start).cloned().map(Event::Utterance).try_for_each(on_event);
        Ok(())
    }
}

struct Scripted(Script, Controls);

impl Recogniser for Scripted {
    fn recognise(
        &mut self,
        source: Box<dyn Source>,
        _: Style,
        start: Duration,
        on_event: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), RecogniserError> {
        let (mut captioner, mut signs) =
            (Captioner::default(), self.0.signs.iter().filter(|sign| sign.start >= start).peekable());
        for moment in source {
            let moment = moment?;
            let now = start + moment.time();
            if start.is_zero() && self.0.stall.is_some_and(|stall| now >= stall) {
                while on_event(Event::Frame(None, Landmarks { time: now, ..Landmarks::default() })).is_continue() {
                    thread::sleep(Duration::from_millis(10));
                }
                return Ok(());
            }
            let frame = match moment {
                Moment::Picture(frame) => {
                    let landmarks = Landmarks { time: frame.time, size: frame.size, ..Landmarks::default() };
                    Event::Frame(Some(frame), landmarks)
                }
                Moment::Tracked(landmarks) => Event::Frame(None, landmarks),
            };
            let over = std::iter::from_fn(|| signs.next_if(|sign| sign.end <= now));
            let finished = over.filter(|_| !self.1.is_paused()).cloned().collect();
            let settled = signs.peek().map_or(now, |next| next.start.min(now));
            let utterances = captioner.caption(Reading { finished, settled, ..Reading::default() }, false);
            let mut events = [frame.delayed(start)].into_iter().chain(utterances.into_iter().map(Event::Utterance));
            if events.try_for_each(&mut *on_event).is_break() {
                return Ok(());
            }
        }
        let _ = captioner.caption(Reading::default(), true).into_iter().map(Event::Utterance).try_for_each(on_event);
        Ok(())
    }
}

/// A camera at 24 frames/s whose time stands still between the frames that it is sent.
struct FakeCamera(Receiver<Landmarks>, u32);

impl Iterator for FakeCamera {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.1 += 1;
        thread::sleep(Duration::from_millis(2));
        Some(Ok(Moment::Tracked(Landmarks { time: Duration::from_secs(1) * self.1 / 24, ..self.0.recv().ok()? })))
    }
}

impl Source for FakeCamera {}

/// The window on that camera. The sender comes first, so that it is dropped first and the camera ends.
pub struct Live {
    frames: Sender<Landmarks>,
    pub app: App,
}

impl Live {
    /// With no script, the real models read the frames.
    pub fn open(home: &Path, args: &[&str], script: Option<Script>) -> Self {
        let (frames, sent) = bounded(10_000);
        let feed = Some(Feed::reconnecting("Camera", move || Ok(Box::new(FakeCamera(sent.clone(), 0)))));
        let app = match script {
            Some(script) => script.open(home, args, feed),
            None => App::with(home, args, |options| options.feed = feed),
        };
        Self { frames, app }
    }

    pub fn play(&mut self, frames: impl IntoIterator<Item = Landmarks>) {
        frames.into_iter().for_each(|frame| self.frames.send(frame).unwrap());
        self.app.wait_until("the last frame", |_| self.frames.is_empty());
        thread::sleep(Duration::from_millis(200));
        self.app.0.run_steps(2);
    }

    pub fn rest(&mut self, seconds: usize) {
        self.play(vec![demo_between(0.0, 0.1).remove(0); 24 * seconds]);
    }
}
