//! Live sound. None of it is stored.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use cpal::{
    Host, Stream,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use crossbeam_channel::{Receiver, bounded};

use super::{
    AudioError, InputDevice, SPEECH_RATE,
    devices::{is_fatal, recordable, with_short_buffers},
    playback,
    resample::Resampler,
    samples_in,
};

/// The buffers that may wait to be read: some ten seconds.
const QUEUE: usize = 512;
/// How long a read waits before it looks at the controls again.
const POLL: Duration = Duration::from_millis(100);
/// A microphone that gives nothing for this long has gone.
const STALL: Duration = Duration::from_secs(4);
const PRESENCE_INTERVAL: Duration = Duration::from_millis(500);
/// The level is 0 at this many decibels below full scale, and falls from 1 to 0 in `FALL` seconds.
const RANGE_DB: f32 = 60.0;
const FALL: f32 = 0.8;

/// An open input, as a [`super::SoundSource`]. Dropping it releases the device.
///
/// While this program plays sound, and for a moment after, it gives silence, so that the app never hears itself.
pub struct Microphone {
    device: InputDevice,
    /// An output that is being recorded gives nothing while it plays nothing.
    is_output: bool,
    host: Host,
    stream: Option<Stream>,
    blocks: Receiver<Vec<f32>>,
    resampler: Resampler,
    shared: Arc<Shared>,
    last_block: Instant,
    last_check: Instant,
}

#[derive(Debug, Default)]
struct Shared {
    /// The bits of an `f32`.
    level: AtomicU32,
    is_closed: AtomicBool,
    has_failed: AtomicBool,
}

/// Watches and closes a [`Microphone`] from another thread.
#[derive(Debug, Clone, Default)]
pub struct MicrophoneControl(Arc<Shared>);

impl MicrophoneControl {
    /// How loud the room is, from 0 to 1, on a scale of decibels.
    pub fn level(&self) -> f32 {
        f32::from_bits(self.0.level.load(Ordering::Relaxed))
    }

    /// Whether speech is being ignored because this program is making sound.
    pub fn hears_own_sound(&self) -> bool {
        playback::is_audible()
    }

    /// Mutes it at once. Its source ends with what it had heard until now, and the device is released.
    pub fn close(&self) {
        self.0.is_closed.store(true, Ordering::Relaxed);
    }
}

impl Microphone {
    /// Opens the input with this [`InputDevice::id`], or else the system's default.
    pub fn open(id: Option<&str>, control: &MicrophoneControl) -> Result<Self, AudioError> {
        let host = cpal::default_host();
        let found = match id {
            Some(id) => recordable(&host).find(|device| device.id().is_ok_and(|own| own.to_string() == id)),
            None => host.default_input_device(),
        };
        let (device, found) = found.and_then(|it| Some((InputDevice::of(&it)?, it))).ok_or(AudioError::NoMicrophone)?;
        let failed = |cause: cpal::Error| match cause.kind() {
            cpal::ErrorKind::DeviceNotAvailable => AudioError::NoMicrophone,
            _ => AudioError::Input { name: device.name.clone(), cause: cause.to_string() },
        };
        let is_output = !found.supports_input();
        let own = if is_output { found.default_output_config() } else { found.default_input_config() };
        let config = with_short_buffers(own.map_err(failed)?);
        let resampler = Resampler::new(config.sample_rate, SPEECH_RATE)
            .map_err(|cause| AudioError::Input { name: device.name.clone(), cause: cause.to_string() })?;

        let ((send, blocks), shared) = (bounded(QUEUE), control.0.clone());
        let (heard, watched, channels) = (shared.clone(), shared.clone(), usize::from(config.channels));
        shared.has_failed.store(false, Ordering::Relaxed);
        let on_data = move |data: &[f32], _: &_| {
            if heard.is_closed.load(Ordering::Relaxed) {
                return;
            }
            let mono = data.chunks(channels).map(|frame| frame.iter().sum::<f32>() / channels as f32);
            let mut mono: Vec<_> = mono.collect();
            heard.measure(&mono, config.sample_rate);
            if playback::is_audible() {
                mono.fill(0.0);
            }
            send.try_send(mono).ok();
        };
        let on_error = move |error| {
            watched.has_failed.fetch_or(is_fatal(&error), Ordering::Relaxed);
        };
        let stream = found.build_input_stream(config, on_data, on_error, Some(STALL)).map_err(failed)?;
        stream.play().map_err(failed)?;
        let (stream, last_block, last_check) = (Some(stream), Instant::now(), Instant::now());
        Ok(Self { device, is_output, host, stream, blocks, resampler, shared, last_block, last_check })
    }

    /// Which input it is.
    pub fn device(&self) -> &InputDevice {
        &self.device
    }

    fn has_gone(&mut self) -> bool {
        // PulseAudio moves the stream of a device that is unplugged to some other input, and does not say so.
        let is_due = self.host.id().name() == "PulseAudio" && self.last_check.elapsed() > PRESENCE_INTERVAL;
        if is_due {
            self.last_check = Instant::now();
        }
        self.shared.has_failed.load(Ordering::Relaxed)
            || (!self.is_output && self.blocks.is_empty() && self.last_block.elapsed() > STALL)
            || (is_due
                && !recordable(&self.host).filter_map(|it| InputDevice::of(&it)).any(|it| it.id == self.device.id))
    }

    fn release(&mut self) {
        self.stream = None;
        self.shared.level.store(0, Ordering::Relaxed);
    }
}

impl Shared {
    fn measure(&self, samples: &[f32], rate: u32) {
        let power = samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32;
        let fallen = f32::from_bits(self.level.load(Ordering::Relaxed)) - samples.len() as f32 / rate as f32 / FALL;
        let level = (1.0 + 10.0 * power.log10() / RANGE_DB).max(fallen).clamp(0.0, 1.0);
        self.level.store(level.to_bits(), Ordering::Relaxed);
    }
}

impl Iterator for Microphone {
    type Item = Result<Vec<f32>, AudioError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.stream.as_ref()?;
        if self.shared.is_closed.load(Ordering::Relaxed) && self.blocks.is_empty() {
            self.release();
            return None;
        } else if self.has_gone() {
            self.release();
            return Some(Err(AudioError::Unplugged { name: self.device.name.clone() }));
        }
        Some(Ok(match self.blocks.recv_timeout(POLL) {
            Ok(block) => {
                self.last_block = Instant::now();
                self.resampler.push(&block)
            }
            Err(_) if self.is_output => {
                self.shared.level.store(0, Ordering::Relaxed);
                vec![0.0; samples_in(POLL, SPEECH_RATE)]
            }
            Err(_) => Vec::new(),
        }))
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        self.release();
    }
}
