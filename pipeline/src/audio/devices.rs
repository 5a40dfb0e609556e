//! The system's sound devices.

use cpal::{
    BufferSize, Device, Host, StreamConfig, SupportedBufferSize, SupportedStreamConfig,
    traits::{DeviceTrait, HostTrait},
};

/// Windows and macOS record what an output plays. `PulseAudio` and `PipeWire` list a monitor of it among the inputs.
const RECORDS_OUTPUTS: bool = cfg!(any(windows, target_os = "macos"));
/// Short buffers, so that sound is not held up: `PulseAudio`'s default is two seconds.
const BUFFERS_A_SECOND: u32 = 40;

/// Something to listen to: a microphone, or what an output is playing, such as a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputDevice {
    /// The same from one run to the next, for settings.
    pub id: String,
    /// What people call it.
    pub name: String,
}

impl InputDevice {
    pub(super) fn of(device: &Device) -> Option<Self> {
        let name = device.description().ok()?.name().to_owned();
        let name = if device.supports_input() { name } else { format!("What {name} plays") };
        Some(Self { id: device.id().ok()?.to_string(), name })
    }
}

/// All that can be listened to now. It may take a moment, so a window asks on another thread.
pub fn inputs() -> Vec<InputDevice> {
    recordable(&cpal::default_host()).filter_map(|device| InputDevice::of(&device)).collect()
}

pub(super) fn recordable(host: &Host) -> impl Iterator<Item = Device> {
    // ALSA also lists its plug-ins, and each card in many forms. This form converts formats and can be shared.
    let is_alsa = host.id().name() == "ALSA";
    let is_real = move |device: &Device| !is_alsa || device.id().is_ok_and(|id| id.to_string().contains("sysdefault:"));
    host.devices().into_iter().flatten().filter(is_real).filter(|device| RECORDS_OUTPUTS || device.supports_input())
}

/// The device's own rate and channels, which every system accepts.
pub(super) fn with_short_buffers(own: SupportedStreamConfig) -> StreamConfig {
    let buffer_size = match *own.buffer_size() {
        SupportedBufferSize::Range { min, max } => {
            BufferSize::Fixed((own.sample_rate() / BUFFERS_A_SECOND).max(min).min(max))
        }
        SupportedBufferSize::Unknown => BufferSize::Default,
    };
    StreamConfig { buffer_size, ..own.into() }
}

/// Whether a stream is over. After a glitch, or a move to another device, it goes on.
pub(super) fn is_fatal(error: &cpal::Error) -> bool {
    use cpal::ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
    !matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun)
}
