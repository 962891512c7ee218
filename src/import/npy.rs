//! Reads a dense matrix from NumPy's `.npy`.

use std::io::{self, BufRead, Read};
use std::path::Path;

use super::{Cost, GraphFormat, Import};
use crate::error::{Error, Result, Setting, quoted};
use crate::graph::Network;
use crate::support::slices::bytes_at;

/// Up to this side, the rows of a square array may as well be edges.
const EDGE_COLUMNS: usize = 3;

pub(super) fn read(import: &Import, name: &str, reader: impl Read) -> Result<Network> {
    let (mut reader, failed) = (io::BufReader::new(reader), Error::io("read", Path::new(name)));
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::BadGraph(format!("{name} is cut short")),
        _ => failed(error),
    };
    let header = header(&mut reader).map_err(failed)?;
    // npyz takes any Python literal here, however deep, and multiplies the shape unchecked.
    let words = header.split(|c: char| "{}():,'\" \n".contains(c)).filter(|it| !it.is_empty());
    let words: Vec<&str> = words.collect();
    let (side, by_column, (is_big, size, decode)) = match words[..] {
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
    import.refuse_strays(GraphFormat::Matrix, name, false)?;
    let (mut row, mut at, mut failure) = (Vec::new(), 0, None);
    let cells = std::iter::from_fn(|| {
        if at == row.len() {
            row.resize(side * size, 0);
            failure = reader.read_exact(&mut row).err();
            at = 0;
        }
        let bytes = bytes_at(&row, at);
        at += size;
        let unused = 64 - 8 * size as u32;
        let high =
            if is_big { u64::from_be_bytes(bytes) } else { u64::from_le_bytes(bytes) << unused };
        failure.is_none().then(|| if high == 0 { Cost::Whole(0) } else { decode(high, unused) })
    });
    let network = import.read_cells(name, side, by_column, cells);
    failure.map_or(network, |error| Err(failed(error)))
}

fn header(reader: &mut impl BufRead) -> io::Result<String> {
    let (mut start, mut header) = ([0; 8], Vec::new());
    reader.read_exact(&mut start)?;
    reader.read_exact(&mut [0; 4][..if start[6] == 1 { 2 } else { 4 }])?;
    reader.take(1 << 16).read_until(b'\n', &mut header)?;
    Ok(String::from_utf8_lossy(&header).into_owned())
}

/// Reads a cell from the high bits of a word, of which so many are not its own.
type Decode = fn(u64, u32) -> Cost<'static>;

/// Whether a type such as `<f8` is big-endian, its size, and how it is read.
fn element(kind: &str) -> Option<(bool, usize, Decode)> {
    let &[order, class, size @ (b'1' | b'2' | b'4' | b'8')] = kind.as_bytes() else { return None };
    let decode: Decode = match (class, size) {
        (b'b' | b'u', _) => |bits, unused| (bits >> unused).into(),
        (b'i', _) => |bits, unused| (bits.cast_signed() >> unused).into(),
        (b'f', b'4') => |bits, _| f32::from_bits((bits >> 32) as u32).into(),
        (b'f', b'8') => |bits, _| f64::from_bits(bits).into(),
        _ => return None,
    };
    Some((order == b'>', (size - b'0').into(), decode))
}
