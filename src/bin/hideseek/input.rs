//! The file of numbers that a command reads beside its table, such as a demand.

use std::path::Path;

use hideseek::{Input, Result, keep_inputs};

use crate::common::OutputOptions;

/// Opens `path`, or standard input for `-`. It fails if `output` would replace that file.
pub fn open_input(path: &Path, output: &OutputOptions) -> Result<Input> {
    let is_stdin = path == Path::new("-");
    let location = if is_stdin { Path::new("/dev/stdin") } else { path };
    keep_inputs(&[location], [output.location()])?;
    if is_stdin { Ok(Input::stdin()) } else { Input::open(path) }
}
