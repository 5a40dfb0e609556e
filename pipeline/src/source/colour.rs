//! What a frame's numbers mean as colours. The networks and the window take only ordinary sRGB, so the wide gamut and
//! high dynamic range that phones record are brought down to that, for just the pixels that are looked at.

use std::{array, sync::LazyLock};

use glam::{Mat3, Vec3};
use yuv::{YuvPlanarImage, YuvRange, YuvStandardMatrix};

/// From linear BT.2020 to linear BT.709, by columns (ITU-R BT.2407).
const NARROW_FROM_WIDE: Mat3 =
    Mat3::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);
/// An ordinary screen's (ITU-R BT.1886).
const GAMMA: f32 = 2.4;
/// The candelas a square metre at which HDR shows a white shirt (ITU-R BT.2408).
const REFERENCE_WHITE: f32 = 203.0;
/// Light up to this share of white is kept as it is. Highlights are squeezed into the rest.
const KNEE: f32 = 0.7;

/// From a signal to light.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Transfer {
    #[default]
    Gamma,
    /// Hybrid log-gamma, as from iPhones and most Android phones.
    Hlg,
    /// The perceptual quantiser of HDR10.
    Pq,
}

impl Transfer {
    /// With 1 for white. The constants are those of ITU-R BT.2100.
    fn light(self, signal: f32) -> f32 {
        match self {
            Self::Gamma => signal.powf(GAMMA),
            Self::Hlg => {
                let scene = if signal <= 0.5 {
                    signal * signal / 3.0
                } else {
                    (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0
                };
                1000.0 * scene.powf(1.2) / REFERENCE_WHITE
            }
            Self::Pq => {
                let root = signal.powf(1.0 / 78.843_75);
                let share = ((root - 0.835_937_5).max(0.0) / (18.851_563 - 18.6875 * root)).powf(1.0 / 0.159_301_76);
                10_000.0 * share / REFERENCE_WHITE
            }
        }
    }

    /// The light that an ordinary screen shows for each byte.
    fn table(self) -> &'static [f32; 256] {
        static TABLES: LazyLock<[[f32; 256]; 3]> = LazyLock::new(|| {
            [Transfer::Gamma, Transfer::Hlg, Transfer::Pq].map(|transfer| {
                array::from_fn(|byte| match transfer.light(byte as f32 / 255.0) {
                    light if light <= KNEE || transfer == Transfer::Gamma => light,
                    light => KNEE + (1.0 - KNEE) * ((light - KNEE) / (1.0 - KNEE)).tanh(),
                })
            })
        });
        &TABLES[self as usize]
    }
}

/// The byte that an ordinary screen needs to show some light.
fn byte_for(light: f32) -> u8 {
    // By the square root, so that the steps are fine enough in the shadows.
    static BYTES: LazyLock<[u8; 1024]> =
        LazyLock::new(|| array::from_fn(|root| ((root as f32 / 1023.0).powf(2.0 / GAMMA) * 255.0).round() as u8));
    BYTES[(light.clamp(0.0, 1.0).sqrt() * 1023.0 + 0.5) as usize]
}

/// How a frame's planes become colours.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Colour {
    matrix: YuvStandardMatrix,
    is_wide: bool,
    transfer: Transfer,
}

impl Default for Colour {
    fn default() -> Self {
        Self { matrix: YuvStandardMatrix::Bt601, is_wide: false, transfer: Transfer::Gamma }
    }
}

impl Colour {
    /// From ffmpeg's names for the matrix, the primaries and the transfer.
    pub(super) fn named([matrix, primaries, transfer]: [&str; 3]) -> Self {
        let matrix = match matrix {
            "bt709" => YuvStandardMatrix::Bt709,
            "bt2020nc" | "bt2020c" => YuvStandardMatrix::Bt2020,
            _ => YuvStandardMatrix::Bt601,
        };
        let transfer = match transfer {
            "arib-std-b67" => Transfer::Hlg,
            "smpte2084" => Transfer::Pq,
            _ => Transfer::Gamma,
        };
        Self { matrix, is_wide: primaries == "bt2020", transfer }
    }

    /// How light a grey of some luma looks, from 0 to 1.
    pub(super) fn lightness(self, luma: u8) -> f32 {
        let signal = ((f32::from(luma) - 16.0) / 219.0).clamp(0.0, 1.0);
        if self.transfer == Transfer::Gamma { signal } else { self.transfer.light(signal).min(1.0).powf(GAMMA.recip()) }
    }

    /// Fills `rgba` from whole 4:2:0 planes of some width and height.
    pub(crate) fn to_rgba(self, [y_plane, u_plane, v_plane]: [&[u8]; 3], (width, height): (u32, u32), rgba: &mut [u8]) {
        let (y_stride, u_stride, v_stride) = (width, width.div_ceil(2), width.div_ceil(2));
        let image = YuvPlanarImage { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
        // It fails only on planes of the wrong size, and these were made to fit.
        yuv::yuv420_to_rgba(&image, rgba, width * 4, YuvRange::Limited, self.matrix).ok();
        if self.is_wide || self.transfer != Transfer::Gamma {
            let (table, gamut) = (self.transfer.table(), if self.is_wide { NARROW_FROM_WIDE } else { Mat3::IDENTITY });
            for pixel in rgba.as_chunks_mut::<4>().0 {
                let light = gamut * Vec3::from_array([0, 1, 2].map(|at| table[usize::from(pixel[at])]));
                pixel[..3].copy_from_slice(&light.to_array().map(byte_for));
            }
        }
    }
}
