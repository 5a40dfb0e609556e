//! `.pose` files, as the `pose-format` Python package reads and writes them, in its Holistic layout.

mod header;
mod reader;
mod writer;

pub use reader::Reader;
pub use writer::Writer;
