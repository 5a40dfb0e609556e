//! The live figures of `docs/speech.md`. They take real time, so they run only when they are asked for.

use std::{
    fs,
    io::Read,
    ops::ControlFlow,
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use polysign_pipeline::{
    Event, Pipeline,
    language::Language,
    signs::{Pack, Style},
    source::{self, Paced},
    voice::{Script, Voice},
};

use super::{Room, install_models, live::Listener};
use crate::support::{corpus, runtime};

const LINES: [&str; 4] = [
    "Yes.",
    "Who wants a book?",
    "I have an appointment with the doctor tomorrow morning at half past nine.",
    "Please write down the name of the medicine and how often I should take it because I could not follow all of that.",
];

fn print_spread(name: &str, mut times: Vec<Duration>) {
    times.sort();
    println!(
        "{name}: median {:.2?}, longest {:.2?}, of {}",
        times[times.len() / 2],
        times[times.len() - 1],
        times.len()
    );
}

fn memory(field: &str) -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    format!(
        "{} MB",
        status.split(field).nth(1).unwrap().split_whitespace().next().unwrap().parse::<u32>().unwrap() / 1024
    )
}

#[test]
#[ignore = "a measurement"]
fn from_a_key_to_the_first_sound() {
    let Some(room) = Room::around_this_test() else { return };
    install_models();
    let (voice, mut delays) = (Voice::load(&runtime()).unwrap(), Vec::new());
    for line in LINES.repeat(3) {
        let mut command = room.tool("parec");
        command.args(["--device=loudspeaker.monitor", "--format=float32le", "--channels=1", "--latency-msec=10"]);
        let mut recorder = command.stdout(Stdio::piped()).spawn().unwrap();
        let (mut stream, mut sample) = (recorder.stdout.take().unwrap(), [0; 4]);
        stream.read_exact(&mut sample).unwrap();
        let (pressed, playback) = (Instant::now(), voice.say(Script::of_text(line, Language::En).unwrap()));
        while f32::from_le_bytes(sample).abs() < 0.01 {
            stream.read_exact(&mut sample).unwrap();
        }
        delays.push(pressed.elapsed());
        drop(playback);
        recorder.kill().and_then(|()| recorder.wait()).unwrap();
        thread::sleep(Duration::from_millis(300));
    }
    print_spread("to the first sound", delays);
}

/// A 720p video signs over and over at its own speed, while the clips are spoken and now and then the voice answers.
/// `POLYSIGN_MINUTES` sets the length.
#[test]
#[ignore = "a measurement"]
fn a_conversation() {
    let (data, Some(room)) = (corpus().unwrap(), Room::around_this_test()) else { return };
    let minutes = std::env::var("POLYSIGN_MINUTES").map_or(2, |minutes| minutes.parse().unwrap());
    let sorted = |folder| {
        let mut paths: Vec<_> = fs::read_dir(data.join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let (video, runtime) = (&sorted("how2sign")[0], runtime());
    let mut pipeline = Pipeline::new(&runtime, &Pack::bundled().unwrap()).unwrap();
    // Its words, and how much longer than the video the reading took, which is what a camera would have dropped.
    let mut read = || {
        let (mut words, mut first, mut late) = (Vec::new(), None, Duration::ZERO);
        let source = Box::new(Paced::new(source::open(video).unwrap()));
        let on_event = |event| {
            match event {
                Event::Utterance(it) if it.is_final => words.extend(it.signs.into_iter().map(|sign| sign.word)),
                Event::Frame(_, landmarks) => {
                    late = first.get_or_insert_with(Instant::now).elapsed().saturating_sub(landmarks.time);
                }
                Event::Utterance(_) => {}
            }
            ControlFlow::Continue(())
        };
        pipeline.run(source, Style::Live, on_event).unwrap();
        (words, late)
    };
    let (alone, late_alone) = read();
    let (listener, voice, is_over) = (Listener::start(), Voice::load(&runtime).unwrap(), AtomicBool::new(false));
    thread::scope(|scope| {
        let sign = || std::iter::from_fn(|| (!is_over.load(Ordering::Relaxed)).then(&mut read)).collect::<Vec<_>>();
        let signer = thread::Builder::new().name("signer".into()).spawn_scoped(scope, sign).unwrap();
        let (started, clips, mut delays) = (Instant::now(), sorted("speech/en"), Vec::new());
        let going = clips.iter().step_by(7).cycle().take_while(|_| started.elapsed().as_secs() < 60 * minutes);
        for (index, clip) in going.enumerate() {
            room.speak(clip);
            thread::sleep(Duration::from_secs(1));
            let finals = listener.utterances.try_iter().filter(|(_, it)| it.is_final);
            delays.extend(finals.map(|(arrived, it)| arrived.saturating_duration_since(listener.opened + it.end)));
            if index % 5 == 1 {
                voice.say(Script::of_text(LINES[2], Language::En).unwrap()).wait().unwrap();
                println!("{:.0?}: {}", started.elapsed(), memory("VmRSS:"));
            }
        }
        is_over.store(true, Ordering::Relaxed);
        let readings = signer.join().unwrap();
        let same = readings.iter().filter(|(words, _)| *words == alone).count();
        println!("the video's {} signs were the same in {same} of {} readings", alone.len(), readings.len());
        print_spread(&format!("the video ran late ({late_alone:.2?} alone)"), readings.iter().map(|it| it.1).collect());
        print_spread("from the end of speech to its final caption", delays);
        println!("peak memory: {}", memory("VmHWM:"));
    });
    listener.control.close();
    listener.end().0.unwrap();
}
