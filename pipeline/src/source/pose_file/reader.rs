//! Reads versions 0.0 to 0.2 a frame at a time. Of several people, the first is the signer.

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
    landmarks::{Body, FACE_POINTS, HAND_POINTS, Landmarks, extent, joint},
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
    start: Duration,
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
    /// In version 0.0 frames differ in length, so each one's first person is found beforehand, if it has one.
    old_frames: Option<Vec<Option<u64>>>,
}

impl Layout {
    fn read(input: &mut (impl Read + Seek)) -> io::Result<Self> {
        let length = input.seek(SeekFrom::End(0))?;
        input.rewind()?;
        let mut input = BufReader::new(input);
        let version = input.read_f32::<LE>()?;
        let is = |known: f32| (version - known).abs() < 1e-4;
        if !(version == 0.0 || is(0.1) || is(0.2)) {
            return Err(io::Error::other("it is not a .pose file of version 0.0 to 0.2"));
        }
        let header = Header::read(&mut input.by_ref().take(MAX_HEADER_BYTES))?;
        let places = holistic_places(&header)?;
        let axes = header.components.iter().map(|component| component.format.len()).max().unwrap_or(0).max(1) - 1;
        let person_bytes = places.len() as u64 * (axes as u64 + 1) * 4;
        let (frames_per_second, mut claimed) = if is(0.2) {
            (f64::from(input.read_f32::<LE>()?), u64::from(input.read_u32::<LE>()?))
        } else {
            let [rate, frames] = read_shorts(&mut input)?;
            (f64::from(rate), u64::from(frames))
        };
        let old_frames = is(0.0).then(|| index_old_frames(&mut input, claimed, person_bytes)).transpose()?;
        let people = if is(0.0) { 1 } else { u64::from(input.read_u16::<LE>()?) };
        let body_start = input.stream_position()?;
        let left = length.checked_sub(body_start).ok_or(io::ErrorKind::UnexpectedEof)?;
        if is(0.1) {
            // This version's count of frames overflows, so the file's length decides.
            claimed = left.div_ceil((people * person_bytes).max(1));
        }
        let (frames, held) =
            (claimed, if is(0.0) { claimed } else { left.checked_div(people * person_bytes).unwrap_or(0) });

        let fault = if !(2..=3).contains(&axes) {
            format!("its points have {axes} coordinates, not 2 or 3")
        } else if frames > held {
            "it is cut short: it holds less than its header says".to_owned()
        } else if frames == 0 {
            "it holds no frames".to_owned()
        } else if !(1.0..=1000.0).contains(&frames_per_second) {
            format!("its rate of {frames_per_second} frames/s is not between 1 and 1,000")
        } else if frames as f64 / frames_per_second > MAX_DURATION.as_secs_f64() {
            format!("it is longer than the limit of {} hours", MAX_DURATION.as_secs() / 3600)
        } else {
            let size = header.size.max(UVec2::ONE);
            return Ok(Self { size, places, axes, people, frames, frames_per_second, body_start, old_frames });
        };
        Err(io::Error::other(fault))
    }

    fn time_of(&self, frame: u64) -> Duration {
        Duration::from_secs_f64(frame as f64 / self.frames_per_second)
    }
}

fn index_old_frames(
    input: &mut BufReader<impl Read + Seek>,
    frames: u64,
    person_bytes: u64,
) -> io::Result<Vec<Option<u64>>> {
    let mut index_frame = || {
        let people = u64::from(input.read_u16::<LE>()?);
        // Each person starts with a 16-bit number.
        let first = input.stream_position()? + 2;
        input.seek_relative((people * (person_bytes + 2)) as i64)?;
        Ok((people > 0).then_some(first))
    };
    (0..frames).map(|_| index_frame()).collect()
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
        Ok(Self { input, path: path.to_owned(), layout, next_frame: 0, start: Duration::ZERO })
    }

    /// Skips to the first frame at `start` or after it. Times then count from there.
    #[must_use]
    pub fn starting_at(self, start: Duration) -> Self {
        let next_frame = (start.as_secs_f64() * self.layout.frames_per_second - 1e-3).ceil() as u64;
        Self { next_frame, start, ..self }
    }

    fn read_floats(&mut self, start: u64, count: usize) -> io::Result<Vec<f32>> {
        let mut values = vec![0.0; count];
        self.input.seek(SeekFrom::Start(start))?;
        self.input.read_f32_into::<LE>(&mut values).map(|()| values)
    }

    /// The first person's coordinates and confidences.
    fn read_points(&mut self, frame: u64) -> io::Result<(Vec<f32>, Vec<f32>)> {
        let (Layout { axes, people, frames, body_start, .. }, count) = (&self.layout, self.layout.places.len());
        let (axes, stride) = (*axes, people * count as u64 * 4);
        match self.layout.old_frames.as_ref().map(|starts| starts[frame as usize]) {
            // Every frame's coordinates come first, then every frame's confidences.
            None => {
                let starts =
                    [frame * axes as u64, frames * axes as u64 + frame].map(|strides| body_start + strides * stride);
                Ok((self.read_floats(starts[0], count * axes)?, self.read_floats(starts[1], count)?))
            }
            Some(None) => Ok(<_>::default()),
            Some(Some(start)) => {
                let values = self.read_floats(start, count * (axes + 1))?;
                let points = values.chunks(axes + 1);
                Ok((
                    points.clone().flat_map(|point| &point[..axes]).copied().collect(),
                    points.map(|point| point[axes]).collect(),
                ))
            }
        }
    }

    fn read_frame(&mut self, frame: u64) -> io::Result<Landmarks> {
        let (Layout { size, axes, .. }, mut body) = (&self.layout, Body::unknown());
        let (size, axes) = (*size, *axes);
        let (coordinates, confidences) = self.read_points(frame)?;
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
        let width = size.x as f32;
        let hands = hands.map(|mut hand| {
            depth_to_pixels(&mut hand, width);
            let (low, high) = extent(hand);
            let is_whole = hand.iter().all(|point| point.is_finite()) && low.truncate() != high.truncate();
            is_whole.then(|| hand.map(|point| point.with_z(point.z - hand[0].z)))
        });
        depth_to_pixels(&mut body.points, width);
        depth_to_pixels(&mut face, width);
        Ok(Landmarks {
            time: self.layout.time_of(frame).saturating_sub(self.start),
            size,
            body: (body.shoulder_width() > 0.0).then(|| Arc::new(body)),
            hands,
            face: face.iter().any(|point| point.is_finite()).then(|| Arc::new(face)),
        })
    }
}

/// Z is in pixels in some files and in widths in others. A hand or a face is about a third as deep as it is long,
/// so the right unit is the one that comes nearer to that.
fn depth_to_pixels(points: &mut [Vec3], width: f32) {
    let (low, high) = extent(points.iter().copied());
    if (high.z - low.z) / (high - low).truncate().max_element() < 0.3 / width.sqrt() {
        for point in points {
            point.z *= width;
        }
    }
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
        Some(self.layout.time_of(self.layout.frames).saturating_sub(self.start))
    }
}
