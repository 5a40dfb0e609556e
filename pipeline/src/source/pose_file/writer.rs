//! Writes version 0.2.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    time::Duration,
};

use byteorder::{LE, WriteBytesExt};
use glam::{UVec2, Vec3};

use super::header::write_holistic;
use crate::landmarks::{BODY_POINTS, FACE_POINTS, HAND_POINTS, Landmarks};

const POINTS: usize = 2 * BODY_POINTS + FACE_POINTS + 2 * HAND_POINTS;
const COORDINATE_BYTES: usize = POINTS * 12;
const FRAME_BYTES: usize = POINTS * 16;

/// Collects frames for a `.pose` file.
///
/// The format has one fixed rate, which is known only at the end, so frames wait in a temporary file.
pub struct Writer {
    spool: File,
    times: Vec<Duration>,
    size: UVec2,
}

impl Writer {
    /// Starts with no frames.
    pub fn new() -> io::Result<Self> {
        Ok(Self { spool: tempfile::tempfile()?, times: Vec::new(), size: UVec2::ZERO })
    }

    /// Adds the next frame. The file has one size, the first frame's, and a picture of another is fitted inside it.
    pub fn push(&mut self, landmarks: &Landmarks) -> io::Result<()> {
        if self.times.is_empty() {
            self.size = landmarks.size;
        }
        let mut coordinates = Vec::with_capacity(FRAME_BYTES);
        let mut confidences = Vec::new();
        let mut add = |count, points: Option<&[Vec3]>, visibility: Option<&[f32]>, (scale, offset): (Vec3, Vec3)| {
            for index in 0..count {
                let point = points.map(|points| points[index] * scale + offset).filter(|point| point.is_finite());
                // Zero means absent, which a point that is only hidden is not.
                let confidence = point.map_or(0.0, |_| visibility.map_or(1.0, |all| all[index].max(1e-6)));
                coordinates.extend(point.unwrap_or_default().to_array().map(f32::to_le_bytes).as_flattened());
                confidences.extend(confidence.to_le_bytes());
            }
        };
        // As pose-format's own estimator has them: depth in widths, and metres times the picture's size.
        let (size, own_size) = (self.size.as_vec2(), landmarks.size.as_vec2());
        let fit = (size / own_size).min_element();
        let picture = (Vec3::new(fit, fit, fit / size.x), ((size - own_size * fit) / 2.0).extend(0.0));
        let body = landmarks.body.as_deref();
        let visibility = body.map(|body| &body.visibility[..]);
        add(BODY_POINTS, body.map(|body| &body.points[..]), visibility, picture);
        add(FACE_POINTS, landmarks.face.as_deref().map(|face| &face[..]), None, picture);
        for hand in &landmarks.hands {
            add(HAND_POINTS, hand.as_ref().map(|hand| &hand[..]), None, picture);
        }
        add(BODY_POINTS, body.map(|body| &body.world[..]), visibility, (size.extend(1.0), Vec3::ZERO));

        coordinates.append(&mut confidences);
        self.spool.write_all(&coordinates)?;
        self.times.push(landmarks.time);
        Ok(())
    }

    /// Writes the file at the mean rate. Each frame is the one nearest in time, so that a recording with a
    /// variable rate keeps its timing.
    pub fn finish(mut self, output: &mut impl Write) -> io::Result<()> {
        let (first, last) = self.times.first().zip(self.times.last()).ok_or(io::Error::other("there are no frames"))?;
        let span = last.saturating_sub(*first).as_secs_f64();
        let rate = if span > 0.0 { ((self.times.len() - 1) as f64 / span).clamp(1.0, 1000.0) } else { 25.0 };
        let count = (last.as_secs_f64() * rate).round() as u32 + 1;

        write_holistic(output, self.size)?;
        output.write_f32::<LE>(rate as f32)?;
        output.write_u32::<LE>(count)?;
        output.write_u16::<LE>(1)?;
        for (offset, length) in [(0, COORDINATE_BYTES), (COORDINATE_BYTES, FRAME_BYTES - COORDINATE_BYTES)] {
            let mut bytes = vec![0; length];
            for frame in 0..count {
                let time = Duration::from_secs_f64(f64::from(frame) / rate);
                let after = self.times.partition_point(|&other| other < time).min(self.times.len() - 1);
                let before = after.saturating_sub(1);
                let nearest =
                    if self.times[before].abs_diff(time) < self.times[after].abs_diff(time) { before } else { after };
                self.spool.seek(SeekFrom::Start((nearest * FRAME_BYTES + offset) as u64))?;
                self.spool.read_exact(&mut bytes)?;
                output.write_all(&bytes)?;
            }
        }
        output.flush()
    }
}
