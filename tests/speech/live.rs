//! The microphone and the loudspeaker, through a real sound server.

use std::{
    ops::ControlFlow,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, bounded};
use polysign_pipeline::{
    Event, Recogniser,
    audio::{self, AudioError, Microphone, MicrophoneControl, Playback, Sound},
    language::Language,
    signs::Style,
    speech::SpeechModel,
    utterance::Utterance,
    voice::{Script, Voice},
};

use super::{EMPIRE, Room, clip, install_models, room::wait_until};
use crate::support::{assert_says, runtime};

/// The default microphone, being captioned on a thread.
pub(super) struct Listener {
    pub(super) control: MicrophoneControl,
    /// When the microphone was opened, which the utterances' times count from.
    pub(super) opened: Instant,
    pub(super) utterances: Receiver<(Instant, Utterance)>,
    thread: JoinHandle<Result<(), String>>,
}

impl Listener {
    pub(super) fn start() -> Self {
        install_models();
        let mut transcriber = SpeechModel::open(&runtime(), None).unwrap().transcriber(1).unwrap();
        let (control, (send, utterances)) = (MicrophoneControl::default(), bounded(10_000));
        let (microphone, opened) = (Box::new(Microphone::open(None, &control).unwrap()), Instant::now());
        let listen = move || {
            let mut on_event = |event| {
                if let Event::Utterance(utterance) = event {
                    send.send((Instant::now(), utterance)).unwrap();
                }
                ControlFlow::Continue(())
            };
            transcriber.recognise(microphone, Style::Live, Duration::ZERO, &mut on_event).map_err(|it| it.to_string())
        };
        Self {
            control,
            opened,
            utterances,
            thread: thread::Builder::new().name("listener".into()).spawn(listen).unwrap(),
        }
    }

    /// Why it ended, and the utterances that have not been read.
    pub(super) fn end(self) -> (Result<(), String>, Vec<Utterance>) {
        (self.thread.join().unwrap(), self.utterances.try_iter().map(|(_, utterance)| utterance).collect())
    }
}

#[test]
fn speech_is_announced_then_captioned_but_the_apps_own_voice_is_not_and_muting_frees_the_microphone() {
    let Some(empire) = clip(EMPIRE) else { return };
    let Some(room) = Room::around_this_test() else { return };
    room.echo();
    let listener = Listener::start();
    let own = Voice::load(&runtime()).unwrap().say(Script::of_text("This is my own voice.", Language::En).unwrap());
    wait_until("the meter shows sound", || listener.control.level() > 0.2);
    own.wait().unwrap();
    wait_until("the echo has died", || !listener.control.hears_own_sound());
    assert!(listener.utterances.is_empty() && room.listeners() == 1);

    room.speak(&empire);
    listener.control.close();
    let (outcome, utterances) = listener.end();
    outcome.unwrap();
    assert!(!utterances[0].is_final && utterances[0].text.is_empty() && utterances[0].start < utterances[0].end);
    let finals: Vec<_> = utterances.iter().filter(|it| it.is_final).map(|it| it.text.to_lowercase()).collect();
    assert_says(&finals.join(" "), "ocean");
    assert!(!finals.join(" ").contains("voice"));
    wait_until("the device is released", || room.listeners() == 0);
}

#[test]
fn a_microphone_that_is_unplugged_is_reported_and_no_other_is_heard_in_its_place() {
    let Some(room) = Room::around_this_test() else { return };
    let inputs = audio::inputs();
    let names: Vec<_> = inputs.iter().map(|input| input.name.as_str()).collect();
    assert_eq!(names, ["Monitor of microphone", "Monitor of loudspeaker"]);
    let control = MicrophoneControl::default();
    let mut microphone = Microphone::open(Some(&inputs[0].id), &control).unwrap();
    microphone.next().unwrap().unwrap();
    room.unplug();
    let error = microphone.by_ref().take(1000).find_map(Result::err).unwrap();
    assert_eq!(error.to_string(), "Monitor of microphone has stopped; it may have been unplugged");
    assert!(microphone.next().is_none());
    assert!(matches!(Microphone::open(Some(&inputs[0].id), &control), Err(AudioError::NoMicrophone)));
}

#[test]
fn playback_starts_at_a_time_says_where_it_is_and_can_be_stopped() {
    let Some(empire) = clip(EMPIRE) else { return };
    let Some(room) = Room::around_this_test() else { return };
    let [two, four] = [2, 4].map(Duration::from_secs);
    let playback = Playback::start(Sound::File(empire), two..four, 0.5);
    assert!(playback.position() >= two);
    wait_until("it plays", || playback.position() > two);
    playback.set_speed(2.0);
    wait_until("it ends", || playback.outcome().is_some());
    assert!(playback.outcome().unwrap().is_ok() && playback.position() == four);

    let playing = || crate::support::Run::succeeds(room.tool("pactl").args(["list", "short", "sink-inputs"]));
    let endless = Playback::start(Sound::Samples(vec![0.1; 4_000_000].into(), 8000), two..Duration::MAX, 1.0);
    wait_until("it plays", || endless.position() > two);
    assert_eq!(playing().lines().count(), 1);
    drop(endless);
    wait_until("it is silent", || playing().is_empty());
    assert_says(
        &Playback::start(Sound::File("gone.mp4".into()), two..four, 1.0).wait().unwrap_err().to_string(),
        "gone.mp4",
    );
}
