//! Reads a dense matrix from NumPy's `.npy`.

use std::io::{self, BufRead, Read};
use std::path::Path;

use super::{Cost, GraphFormat, Import};
use crate::error::{Error, Result, Setting, quoted};
use crate::graph::Network;
use crate::support::slices::bytes_at;

/// A square array of up to this many columns could also be a list of edges, such as `u v w`.
const EDGE_COLUMNS: usize = 3;
/// The most bytes that are read of a header.
const HEADER_LIMIT: u64 = 1 << 16;

pub(super) fn read(import: &Import, name: &str, reader: impl Read) -> Result<Network> {
    let (mut reader, failed) = (io::BufReader::new(reader), Error::io("read", Path::new(name)));
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::BadGraph(format!("{name} is cut short")),
        _ => failed(error),
    };
    let header = header(&mut reader).map_err(failed)?;
    // The header is a Python dict, which is matched here word by word. The `npyz` crate is not
    // used, since it parses literals of any depth and multiplies the shape without a check.
    let words = header.split(|c: char| "{}():,'\" \n".contains(c)).filter(|it| !it.is_empty());
    let words: Vec<&str> = words.collect();
    let (side, by_column, (is_big_endian, size, decode)) = match words[..] {
        ["descr", kind, "fortran_order", order, "shape", rows, columns]
            if let (Ok(side), Some(element)) = (rows.parse(), element(kind))
                && rows == columns =>
        {
            (side, order == "True", element)
        }
        _ => {
            return Err(Error::BadGraph(format!(
                "{name} is no square matrix of integers, float32 or float64, but the array {}; \
                 save a list of edges with numpy.savetxt",
                quoted(header.trim().as_bytes())
            )));
        }
    };
    if import.graph_format.is_none() && side <= EDGE_COLUMNS {
        let cause = format!("{name} may be a matrix, or {side} edges");
        let advice = "add {}, or save the edges with numpy.savetxt";
        return Err(Error::advised(cause, advice, [Setting::to("graph_format", "matrix")]));
    }
    import.refuse_unused_settings(GraphFormat::Matrix, name, false)?;
    let (mut row, mut at, mut failure) = (Vec::new(), 0, None);
    let cells = std::iter::from_fn(|| {
        if at == row.len() {
            row.resize(side * size, 0);
            failure = reader.read_exact(&mut row).err();
            at = 0;
        }
        let bytes = bytes_at(&row, at);
        at += size;
        // Put the cell into the high bits of a word, whatever its size and byte order.
        let unused_bits = 64 - 8 * size as u32;
        let word = if is_big_endian {
            u64::from_be_bytes(bytes)
        } else {
            u64::from_le_bytes(bytes) << unused_bits
        };
        failure
            .is_none()
            .then(|| if word == 0 { Cost::Whole(0) } else { decode(word, unused_bits) })
    });
    let network = import.read_cells(name, side, by_column, cells);
    failure.map_or(network, |error| Err(failed(error)))
}

/// Reads up to the first cell, and gives the dict that describes the array.
fn header(reader: &mut impl BufRead) -> io::Result<String> {
    // Six bytes of signature are followed by the major and the minor version.
    let mut start = [0; 8];
    reader.read_exact(&mut start)?;
    let major_version = start[6];
    // The header's length comes next. It is not needed, since the header ends in a line feed.
    let length_bytes = if major_version == 1 { 2 } else { 4 };
    reader.read_exact(&mut [0; 4][..length_bytes])?;
    let mut header = Vec::new();
    reader.take(HEADER_LIMIT).read_until(b'\n', &mut header)?;
    Ok(String::from_utf8_lossy(&header).into_owned())
}

/// Reads a cell from the high bits of a word, given the number of low bits that are not the cell's.
type Decode = fn(u64, u32) -> Cost<'static>;

/// For a NumPy type such as `<f8`: whether it is big-endian, its size in bytes, and how to decode
/// it.
fn element(kind: &str) -> Option<(bool, usize, Decode)> {
    let &[order, class, size @ (b'1' | b'2' | b'4' | b'8')] = kind.as_bytes() else { return None };
    let decode: Decode = match (class, size) {
        (b'b' | b'u', _) => |bits, unused_bits| (bits >> unused_bits).into(),
        (b'i', _) => |bits, unused_bits| (bits.cast_signed() >> unused_bits).into(),
        (b'f', b'4') => |bits, _| f32::from_bits((bits >> 32) as u32).into(),
        (b'f', b'8') => |bits, _| f64::from_bits(bits).into(),
        _ => return None,
    };
    Some((order == b'>', (size - b'0').into(), decode))
}
