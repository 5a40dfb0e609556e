//! Where the picture has just changed, on a coarse grid. It costs a hundredth of a network's run, and says where one
//! is worth running.

use glam::{UVec2, Vec2};

use super::sampling::gain_for;
use crate::source::Frame;

/// Cells along the picture's longer side.
const CELLS: u32 = 64;
/// Each cell is the mean of this many pixels a side, which quiets a camera's noise.
const SAMPLES: u32 = 4;
/// A cell has moved if its luma changed by this much, or in a dim picture by as little as the second.
const LEAST_CHANGE: [f32; 2] = [8.0, 3.0];

/// A cell that has changed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moving {
    pub(super) cell: usize,
    pub(super) centre: Vec2,
}

/// The grid of one size of picture.
#[derive(Default)]
pub(super) struct Motion {
    luma: Vec<u8>,
}

impl Motion {
    /// The cells that have changed since the last call.
    pub(super) fn watch(&mut self, frame: &Frame) -> Vec<Moving> {
        let (plane, samples) = (frame.yuv()[0], grid(frame.size) * SAMPLES);
        let pixel = |sample: UVec2| (2 * sample + 1) * frame.size / (2 * samples);
        let columns: Vec<_> = (0..samples.x).map(|x| pixel(UVec2::new(x, 0)).x as usize).collect();
        let mut sums = vec![0; grid(frame.size).element_product() as usize];
        for y in 0..samples.y {
            let row = &plane[(pixel(UVec2::new(0, y)).y * frame.size.x) as usize..];
            let cells = &mut sums[(y / SAMPLES * samples.x / SAMPLES) as usize..];
            for (sum, columns) in cells.iter_mut().zip(columns.chunks(SAMPLES as usize)) {
                *sum += columns.iter().map(|&x| u32::from(row[x])).sum::<u32>();
            }
        }
        let before = std::mem::replace(&mut self.luma, sums.iter().map(|sum| (sum / SAMPLES.pow(2)) as u8).collect());
        let least = (LEAST_CHANGE[0] / gain_for(frame).unwrap_or(1.0)).max(LEAST_CHANGE[1]) as u8;
        let changed = (0..before.len()).filter(|&cell| before[cell].abs_diff(self.luma[cell]) >= least);
        changed.map(|cell| Moving { cell, centre: centre_of(cell, frame.size) }).collect()
    }
}

/// Cells across and down.
pub(super) fn grid(size: UVec2) -> UVec2 {
    (size * CELLS / size.max_element()).max(UVec2::ONE)
}

/// In the frame's pixels.
pub(super) fn centre_of(cell: usize, size: UVec2) -> Vec2 {
    let grid = grid(size);
    (UVec2::new(cell as u32 % grid.x, cell as u32 / grid.x).as_vec2() + 0.5) / grid.as_vec2() * size.as_vec2()
}
