//! Cameras on Linux. nokhwa cannot open one that was left at a fractional rate or in a format that it lacks, hides
//! torn buffers, and waits for ever on a stalled one, so this uses the `v4l` crate beneath it.

use std::{io, time::Duration};

use glam::UVec2;
use v4l::{
    Device, Format, FourCC, Fraction,
    buffer::{Flags, Type},
    frameinterval::FrameIntervalEnum,
    framesize::FrameSizeEnum,
    io::{mmap, traits::CaptureStream},
    video::{Capture, capture::Parameters},
};

use super::{Buffer, Driver, FrameFormat, Interval, Mode, Offer, Stream};

pub(super) struct Video4Linux;

impl Driver for Video4Linux {
    fn devices(&self) -> Vec<(u32, String)> {
        let numbered = |node: v4l::context::Node| {
            // `Node::index` panics on a name with no number, and /dev/video is a common link.
            let index = node.path().to_str()?.strip_prefix("/dev/video")?.parse().ok()?;
            Some((index, node.name().unwrap_or_else(|| node.path().display().to_string())))
        };
        v4l::context::enum_devices().into_iter().filter_map(numbered).collect()
    }

    fn offers(&self, index: u32) -> io::Result<Vec<Offer>> {
        let (device, mut offers) = (Device::new(index as usize)?, Vec::new());
        for fourcc in device.enum_formats()?.into_iter().map(|description| description.fourcc) {
            let mut all_sizes: Vec<_> = (device.enum_framesizes(fourcc).into_iter().flatten())
                .map(|listed| match listed.size {
                    FrameSizeEnum::Discrete(one) => {
                        UVec2::new(one.width, one.height)..=UVec2::new(one.width, one.height)
                    }
                    FrameSizeEnum::Stepwise(any) => {
                        UVec2::new(any.min_width, any.min_height)..=UVec2::new(any.max_width, any.max_height)
                    }
                })
                .collect();
            if all_sizes.is_empty() {
                // A driver need not list its sizes, and rounds whichever is asked for to one of them.
                all_sizes.push(UVec2::ONE..=UVec2::MAX);
            }
            for sizes in all_sizes {
                let exact = |time: Fraction| Interval { seconds: time.numerator, frames: time.denominator };
                let listed = device.enum_frameintervals(fourcc, sizes.end().x, sizes.end().y).unwrap_or_default();
                let unlisted = listed.is_empty().then_some(None);
                let all_intervals = listed.into_iter().map(|listed| match listed.interval {
                    FrameIntervalEnum::Discrete(one) => Some(exact(one)..=exact(one)),
                    FrameIntervalEnum::Stepwise(any) => Some(exact(any.min)..=exact(any.max)),
                });
                let offer = |intervals| Offer { format: FrameFormat(fourcc.repr), sizes: sizes.clone(), intervals };
                offers.extend(all_intervals.chain(unlisted).map(offer));
            }
        }
        Ok(offers)
    }

    fn start(&self, index: u32, mode: Mode) -> io::Result<Box<dyn Stream>> {
        let device = Device::new(index as usize)?;
        let format = device.set_format(&Format::new(mode.size.x, mode.size.y, FourCC::new(&mode.format.0)))?;
        if let Some(Interval { seconds, frames }) = mode.interval {
            // Some drivers list a rate and cannot be told one. Each buffer has its own time, whatever the rate.
            device.set_params(&Parameters::new(Fraction::new(seconds, frames))).ok();
        }
        Ok(Box::new(Streaming { buffers: mmap::Stream::new(&device, Type::VideoCapture)?, format }))
    }
}

struct Streaming {
    buffers: mmap::Stream<'static>,
    format: Format,
}

impl Stream for Streaming {
    fn next_buffer(&mut self, timeout: Duration) -> io::Result<Buffer<'_>> {
        self.buffers.set_timeout(timeout);
        let (bytes, metadata) = self.buffers.next()?;
        let (seconds, microseconds) = (metadata.timestamp.sec as u64, metadata.timestamp.usec as u64);
        Ok(Buffer {
            time: Duration::from_secs(seconds).saturating_add(Duration::from_micros(microseconds)),
            format: FrameFormat(self.format.fourcc.repr),
            size: UVec2::new(self.format.width, self.format.height),
            stride: self.format.stride,
            bytes,
            used: metadata.bytesused as usize,
            is_damaged: metadata.flags.contains(Flags::ERROR),
        })
    }
}
