//! From the three channels to signs: the multi-channel transformer, run over a sliding window.

mod clip;
mod context;
pub mod lessons;
mod marks;
mod model;
mod observed;
mod pack;
mod ranking;
mod reader;
mod repeats;
mod sentences;
mod sign;
mod span_reader;
mod spans;
mod spelling;
mod vocabulary;

pub use clip::Clip;
pub use context::{Context, stems};
pub use marks::Mark;
pub use observed::Observed;
pub use pack::{Pack, PackError};
pub use reader::*;
pub use sentences::*;
pub use sign::{Alternative, Evidence, Kind, Sign, UNRECOGNISED};
pub(crate) use span_reader::{JOINING, LEAST_TO_JOIN};
pub use vocabulary::Vocabulary;

pub use crate::time::seconds;
