//! The header, which names each component and each of its points.

use std::io::{self, Read, Write};

use byteorder::{LE, ReadBytesExt, WriteBytesExt};
use glam::UVec2;

use crate::landmarks::{ARMS_LINE, FACE_POINTS, HAND_LINES, LIPS};

const BODY_NAMES: &str = "NOSE LEFT_EYE_INNER LEFT_EYE LEFT_EYE_OUTER RIGHT_EYE_INNER RIGHT_EYE RIGHT_EYE_OUTER \
    LEFT_EAR RIGHT_EAR MOUTH_LEFT MOUTH_RIGHT LEFT_SHOULDER RIGHT_SHOULDER LEFT_ELBOW RIGHT_ELBOW LEFT_WRIST \
    RIGHT_WRIST LEFT_PINKY RIGHT_PINKY LEFT_INDEX RIGHT_INDEX LEFT_THUMB RIGHT_THUMB LEFT_HIP RIGHT_HIP LEFT_KNEE \
    RIGHT_KNEE LEFT_ANKLE RIGHT_ANKLE LEFT_HEEL RIGHT_HEEL LEFT_FOOT_INDEX RIGHT_FOOT_INDEX";
const HAND_NAMES: &str = "WRIST THUMB_CMC THUMB_MCP THUMB_IP THUMB_TIP INDEX_FINGER_MCP INDEX_FINGER_PIP \
    INDEX_FINGER_DIP INDEX_FINGER_TIP MIDDLE_FINGER_MCP MIDDLE_FINGER_PIP MIDDLE_FINGER_DIP MIDDLE_FINGER_TIP \
    RING_FINGER_MCP RING_FINGER_PIP RING_FINGER_DIP RING_FINGER_TIP PINKY_MCP PINKY_PIP PINKY_DIP PINKY_TIP";

/// The components of the Holistic layout, in its order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Body,
    Face,
    LeftHand,
    RightHand,
    World,
}

impl Part {
    pub(super) const ALL: [Self; 5] = [Self::Body, Self::Face, Self::LeftHand, Self::RightHand, Self::World];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Body => "POSE_LANDMARKS",
            Self::Face => "FACE_LANDMARKS",
            Self::LeftHand => "LEFT_HAND_LANDMARKS",
            Self::RightHand => "RIGHT_HAND_LANDMARKS",
            Self::World => "POSE_WORLD_LANDMARKS",
        }
    }

    pub(super) fn point_names(self) -> Vec<String> {
        match self {
            Self::Body | Self::World => BODY_NAMES.split(' ').map(str::to_owned).collect(),
            Self::LeftHand | Self::RightHand => HAND_NAMES.split(' ').map(str::to_owned).collect(),
            Self::Face => (0..FACE_POINTS).map(|index| index.to_string()).collect(),
        }
    }

    fn limbs(self) -> Vec<&'static [usize]> {
        let lines: &[&[usize]] = match self {
            Self::Body | Self::World => &[&ARMS_LINE, &[11, 23, 24, 12]],
            Self::LeftHand | Self::RightHand => &HAND_LINES,
            Self::Face => &[&LIPS[0], &LIPS[1]],
        };
        lines.iter().flat_map(|line| line.windows(2)).collect()
    }
}

pub(super) struct Component {
    pub(super) name: String,
    /// One letter a value of a point, such as `XYZC`, with the confidence last.
    pub(super) format: String,
    pub(super) points: Vec<String>,
}

pub(super) struct Header {
    pub(super) size: UVec2,
    pub(super) components: Vec<Component>,
}

impl Header {
    /// Reads what follows the version, which the caller has checked.
    pub(super) fn read(input: &mut impl Read) -> io::Result<Self> {
        let [width, height, _depth, count] = read_shorts(input)?;
        let mut components = Vec::new();
        for _ in 0..count {
            let (name, format) = (read_text(input)?, read_text(input)?);
            let [points, limbs, colours] = read_shorts(input)?;
            let points = (0..points).map(|_| read_text(input)).collect::<io::Result<_>>()?;
            io::copy(&mut input.take(u64::from(limbs) * 4 + u64::from(colours) * 6), &mut io::sink())?;
            components.push(Component { name, format, points });
        }
        Ok(Self { size: UVec2::new(width.into(), height.into()), components })
    }
}

/// Writes the version 0.2 header of the whole Holistic layout.
pub(super) fn write_holistic(output: &mut impl Write, size: UVec2) -> io::Result<()> {
    output.write_f32::<LE>(0.2)?;
    write_shorts(output, &[size.x as usize, size.y as usize, 0, Part::ALL.len()])?;
    for part in Part::ALL {
        let (points, limbs) = (part.point_names(), part.limbs());
        write_text(output, part.name())?;
        write_text(output, "XYZC")?;
        write_shorts(output, &[points.len(), limbs.len(), 1])?;
        points.iter().try_for_each(|name| write_text(output, name))?;
        limbs.iter().try_for_each(|limb| write_shorts(output, limb))?;
        write_shorts(output, &[255, 0, 0])?;
    }
    Ok(())
}

pub(super) fn read_shorts<const N: usize>(input: &mut impl Read) -> io::Result<[u16; N]> {
    let mut shorts = [0; N];
    input.read_u16_into::<LE>(&mut shorts).map(|()| shorts)
}

fn write_shorts(output: &mut impl Write, values: &[usize]) -> io::Result<()> {
    values.iter().try_for_each(|&value| output.write_u16::<LE>(value as u16))
}

fn read_text(input: &mut impl Read) -> io::Result<String> {
    let mut bytes = vec![0; input.read_u16::<LE>()?.into()];
    input.read_exact(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn write_text(output: &mut impl Write, text: &str) -> io::Result<()> {
    write_shorts(output, &[text.len()])?;
    output.write_all(text.as_bytes())
}
