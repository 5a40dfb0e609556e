//! What every feature's view is drawn with. It knows of no feature, and `theme` holds every colour.

mod canvas;
pub(crate) mod captions;
pub(crate) mod dialog;
pub(crate) mod evidence;
mod figure;
pub(crate) mod heatmaps;
pub(crate) mod icons;
pub(crate) mod notices;
pub(crate) mod picture;
pub(crate) mod signer;
pub(crate) mod theme;
pub(crate) mod widgets;
