//! The moment of the recording that is on show, and playing on from it with the sound.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use polysign_pipeline::audio::{Playback, Sound};

use super::player::{Player, Request, Still};
use crate::shared::Shared;

const SPEEDS: [f32; 6] = [0.25, 0.5, 0.75, 1.0, 1.5, 2.0];
/// The sound starts this long after a seek, so that dragging the playhead does not start it each frame.
const SETTLING: Duration = Duration::from_millis(100);

pub(super) struct Playhead {
    pub(super) position: Duration,
    pub(super) speed: f32,
    pub(super) is_muted: bool,
    pub(super) still: Option<Still>,
    /// While playing, when the position was last moved on.
    playing: Option<Instant>,
    /// Where playing stops.
    until: Duration,
    sought: Instant,
    sound: Option<Playback>,
    /// None while the recording is missing.
    recording: Option<(PathBuf, Player)>,
}

impl Playhead {
    pub(super) fn new(shared: &Shared, recording: Option<PathBuf>, position: Duration) -> Self {
        let mut playhead = Self {
            position,
            speed: 1.0,
            is_muted: false,
            still: None,
            playing: None,
            until: Duration::MAX,
            sought: Instant::now(),
            sound: None,
            recording: recording.map(|path| (path.clone(), Player::new(path, &shared.wake))),
        };
        playhead.seek(position);
        playhead
    }

    pub(super) fn is_missing(&self) -> bool {
        self.recording.is_none()
    }

    pub(super) fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    fn ask(&mut self, request: Request) {
        if let Some((_, player)) = &mut self.recording {
            player.ask(request);
        }
    }

    pub(super) fn seek(&mut self, time: Duration) {
        (self.position, self.until, self.sound, self.sought) = (time, Duration::MAX, None, Instant::now());
        self.ask(Request::At(time));
    }

    pub(super) fn step(&mut self, forward: bool) {
        self.pause();
        self.ask(Request::Step(self.position, forward));
    }

    pub(super) fn pause(&mut self) {
        (self.playing, self.sound) = (None, None);
    }

    pub(super) fn play_until(&mut self, time: Duration) {
        (self.playing, self.until) = (Some(Instant::now()), time);
    }

    pub(super) fn change_speed(&mut self, faster: bool) {
        let mut speeds = SPEEDS.into_iter();
        let next = if faster { speeds.find(|&it| it > self.speed) } else { speeds.rfind(|&it| it < self.speed) };
        self.speed = next.unwrap_or(self.speed);
        if let Some(sound) = &self.sound {
            sound.set_speed(self.speed);
        }
    }

    pub(super) fn toggle_mute(&mut self) {
        (self.is_muted, self.sound) = (!self.is_muted, None);
    }

    /// The time that is being heard. The picture follows that, since a sound card keeps its own time.
    fn heard(&mut self, shared: &Shared) -> Option<Duration> {
        let (path, _) = self.recording.as_ref().filter(|_| !self.is_muted)?;
        if self.sound.is_none() && self.sought.elapsed() < SETTLING {
            return Some(self.position);
        }
        let start = || Playback::start(Sound::File(path.clone()), self.position..Duration::MAX, self.speed);
        let sound = self.sound.get_or_insert_with(start);
        match sound.outcome() {
            None => return Some(sound.position()),
            // The picture may be longer than the sound.
            Some(Ok(())) => {}
            Some(Err(error)) => {
                shared.tell(format_args!("Playing without sound: {error}"));
                self.toggle_mute();
            }
        }
        None
    }

    /// Plays on, and takes in a new picture. Returns whether the position moved.
    pub(super) fn tick(&mut self, shared: &Shared, duration: Duration, has_sound: bool) -> bool {
        let before = self.position;
        let since = self.playing.as_mut().map(|since| std::mem::replace(since, Instant::now()));
        // The clock waits for a jump to land, or the pictures would never catch up with it.
        if let Some(since) = since.filter(|_| !self.recording.as_ref().is_some_and(|(_, player)| player.is_jumping())) {
            let heard = has_sound.then(|| self.heard(shared)).flatten();
            let end = self.until.min(duration);
            self.position = heard.unwrap_or(self.position + since.elapsed().mul_f32(self.speed)).min(end);
            self.ask(Request::At(self.position));
            if self.position == end {
                self.pause();
            }
        }
        let is_playing = self.is_playing();
        match self.recording.as_mut().and_then(|(_, player)| player.poll(is_playing)) {
            Some(Ok((request, still))) => {
                if matches!(request, Request::Step(..)) {
                    self.position = still.time;
                }
                self.still = Some(still);
            }
            Some(Err(error)) => {
                self.recording.take_if(|(path, _)| !path.exists());
                self.pause();
                shared.fault(error);
            }
            None => {}
        }
        self.position != before
    }
}
