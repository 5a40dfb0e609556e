//! Reads versions 0.1 and 0.2 a frame at a time. Of several people, the first is the signer.

use std::{
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use byteorder::{LE, ReadBytesExt};
use glam::{UVec2, Vec3};

use super::header::{Header, Part, read_shorts};
use crate::{
    landmarks::{BODY_POINTS, Body, FACE_POINTS, HAND_POINTS, Hand, Landmarks, joint},
    source::{MAX_DURATION, Moment, Source, SourceError},
};

/// Fifty times the size of Holistic's header.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// A `.pose` file as a source.
pub struct Reader<R> {
    input: R,
    path: PathBuf,
    layout: Layout,
    next_frame: u64,
}

struct Layout {
    size: UVec2,
    /// For each point in the file, the part and index that it is, if it is one of Holistic's.
    places: Vec<Option<(Part, usize)>>,
    axes: usize,
    people: u64,
    frames: u64,
    frames_per_second: f64,
    body_start: u64,
}

impl Layout {
    fn read(input: &mut (impl Read + Seek)) -> io::Result<Self> {
        let length = input.seek(SeekFrom::End(0))?;
        input.rewind()?;
        let mut input = BufReader::new(input);
        let version = input.read_f32::<LE>()?;
        let is = |known: f32| (version - known).abs() < 1e-4;
        if !(version == 0.0 || is(0.1) || is(0.2)) {
            return Err(io::Error::other("it is not a .pose file of version 0.1 or 0.2"));
        }
        let header = Header::read(version, &mut input.by_ref().take(MAX_HEADER_BYTES))?;
        let places = holistic_places(&header)?;
        let axes = header.components.iter().map(|component| component.format.len()).max().unwrap_or(0).max(1) - 1;
        let (frames_per_second, claimed) = if is(0.2) {
            (f64::from(input.read_f32::<LE>()?), Some(u64::from(input.read_u32::<LE>()?)))
        } else if is(0.1) {
            // This version's count of frames overflows, so the file's length decides.
            (f64::from(read_shorts::<2>(&mut input)?[0]), None)
        } else {
            return Err(io::Error::other(format!(
                "version {} is too old; save it again with pose-format",
                header.version
            )));
        };
        let people = u64::from(input.read_u16::<LE>()?);
        let body_start = input.stream_position()?;
        let frame_bytes = people * places.len() as u64 * (axes as u64 + 1) * 4;
        let held = (length - body_start).checked_div(frame_bytes).unwrap_or(0);
        let frames = claimed.unwrap_or(held);

        let fault = if !(2..=3).contains(&axes) {
            format!("its points have {axes} coordinates, not 2 or 3")
        } else if frames > held || (claimed.is_none() && held * frame_bytes != length - body_start) {
            "it is cut short: it holds less than its header says".to_owned()
        } else if frames == 0 {
            "it holds no frames".to_owned()
        } else if !(1.0..=1000.0).contains(&frames_per_second) {
            format!("its rate of {frames_per_second} frames/s is not between 1 and 1,000")
        } else if frames as f64 / frames_per_second > MAX_DURATION.as_secs_f64() {
            format!("it is longer than the limit of {} hours", MAX_DURATION.as_secs() / 3600)
        } else {
            let size = header.size.max(UVec2::ONE);
            return Ok(Self { size, places, axes, people, frames, frames_per_second, body_start });
        };
        Err(io::Error::other(fault))
    }

    fn time_of(&self, frame: u64) -> Duration {
        Duration::from_secs_f64(frame as f64 / self.frames_per_second)
    }
}

fn holistic_places(header: &Header) -> io::Result<Vec<Option<(Part, usize)>>> {
    let mut places = Vec::new();
    for component in &header.components {
        let part = Part::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(&component.name));
        let names = part.map(Part::point_names).unwrap_or_default();
        let index_of = |point: &String| names.iter().position(|name| name.eq_ignore_ascii_case(point));
        places.extend(component.points.iter().map(|point| part.zip(index_of(point))));
    }
    let has = |part, index| places.contains(&Some((part, index)));
    let has_hand = |part| (0..HAND_POINTS).all(|index| has(part, index));
    if joint::SHOULDER.iter().all(|&index| has(Part::Body, index))
        && [Part::LeftHand, Part::RightHand].into_iter().any(has_hand)
    {
        return Ok(places);
    }
    let names: Vec<_> =
        header.components.iter().take(8).map(|component| component.name.escape_debug().to_string()).collect();
    Err(io::Error::other(format!(
        "its layout ({}) lacks MediaPipe Holistic's shoulders or whole hands; track the video with `polysign track`",
        names.join(", ")
    )))
}

impl<R: Read + Seek> Reader<R> {
    /// Reads the header. `path` is for messages.
    pub fn new(mut input: R, path: &Path) -> Result<Self, SourceError> {
        let layout = Layout::read(&mut input).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => SourceError::file(path, "its header is damaged or cut short"),
            _ => SourceError::file(path, cause),
        })?;
        Ok(Self { input, path: path.to_owned(), layout, next_frame: 0 })
    }

    fn read_floats(&mut self, skipped: u64, count: usize) -> io::Result<Vec<f32>> {
        let mut values = vec![0.0; count];
        self.input.seek(SeekFrom::Start(self.layout.body_start + skipped * 4))?;
        self.input.read_f32_into::<LE>(&mut values).map(|()| values)
    }

    fn read_frame(&mut self, frame: u64) -> io::Result<Landmarks> {
        // Every frame's coordinates come first, then every frame's confidences.
        let Layout { size, axes, people, frames, .. } = self.layout;
        let count = self.layout.places.len();
        let stride = people * count as u64;
        let coordinates = self.read_floats(frame * stride * axes as u64, count * axes)?;
        let confidences = self.read_floats((frames * axes as u64 + frame) * stride, count)?;

        let unknown = [Vec3::NAN; BODY_POINTS];
        let mut body = Body { points: unknown, visibility: [0.0; BODY_POINTS], world: unknown };
        let mut hands = [[Vec3::NAN; HAND_POINTS]; 2];
        let mut face = [Vec3::NAN; FACE_POINTS];
        for ((place, values), confidence) in self.layout.places.iter().zip(coordinates.chunks(axes)).zip(confidences) {
            let point =
                Vec3::new(values[0], values[1], values.get(2).copied().filter(|z| z.is_finite()).unwrap_or(0.0));
            let Some((part, index)) = place.filter(|_| confidence > 0.0 && point.is_finite()) else { continue };
            match part {
                Part::Body => (body.points[index], body.visibility[index]) = (point, confidence),
                Part::World => body.world[index] = point / size.as_vec2().extend(1.0),
                Part::Face => face[index] = point,
                Part::LeftHand => hands[0][index] = point,
                Part::RightHand => hands[1][index] = point,
            }
        }
        // Z is in pixels in some files and in widths in others. A hand is about a third as deep as it is
        // long, so the right unit is the one that comes nearer to that.
        let width = size.x as f32;
        let hands = hands.map(|hand| {
            let (length, depth) = extent(&hand)?;
            let unit = if depth / length < 0.3 / width.sqrt() { width } else { 1.0 };
            Some(hand.map(|point| point.with_z((point.z - hand[0].z) * unit)))
        });
        // Nothing downstream reads these depths but the writer, which stores them in widths.
        for point in body.points.iter_mut().chain(&mut face) {
            point.z *= width;
        }
        Ok(Landmarks {
            time: self.layout.time_of(frame),
            size,
            body: (body.shoulder_width() > 0.0).then(|| Arc::new(body)),
            hands,
            face: face.iter().any(|point| point.is_finite()).then(|| Arc::new(face)),
        })
    }
}

/// A hand's length in the picture and its depth, if all of it is there.
fn extent(hand: &Hand) -> Option<(f32, f32)> {
    let (low, high) = hand.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    let length = (high - low).truncate().max_element();
    (length > 0.0 && hand.iter().all(|point| point.is_finite())).then_some((length, high.z - low.z))
}

impl<R: Read + Seek> Iterator for Reader<R> {
    type Item = Result<Moment, SourceError>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = Some(self.next_frame).filter(|&frame| frame < self.layout.frames)?;
        self.next_frame += 1;
        Some(self.read_frame(frame).map(Moment::Tracked).map_err(|cause| SourceError::file(&self.path, cause)))
    }
}

impl<R: Read + Seek + Send> Source for Reader<R> {
    fn duration(&self) -> Option<Duration> {
        Some(self.layout.time_of(self.layout.frames))
    }
}
