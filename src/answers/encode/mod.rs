//! Turns answered pairs into the rows of a file. Worker threads encode them, and one writer puts
//! them in order.

mod encoder;
mod writer;

pub(crate) use encoder::{Encoder, Rows};
pub(crate) use writer::{RowWriter, write_columns};
pub(super) use writer::{write_one, write_routes};
