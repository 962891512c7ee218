//! The elements and the header of a NumPy matrix.

use std::io;

use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

/// The narrowest type that holds a matrix's values, but not under 32 bits: NumPy's arithmetic
/// keeps the type, and would soon overflow a narrower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// For most matrices.
    I32,
    /// For values from 2^31 up.
    I64,
    /// For values from 2^63 up.
    U64,
    /// For decimals.
    F64,
}

impl Element {
    /// What NumPy calls the type, such as `int32`.
    pub fn numpy_name(self) -> &'static str {
        match self {
            Self::I32 => "int32",
            Self::I64 => "int64",
            Self::U64 => "uint64",
            Self::F64 => "float64",
        }
    }

    pub(crate) fn holding(largest: u64) -> Self {
        match largest {
            value if i32::try_from(value).is_ok() => Self::I32,
            value if i64::try_from(value).is_ok() => Self::I64,
            _ => Self::U64,
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        if matches!(self, Self::I32) { 4 } else { 8 }
    }

    /// It names the machine's byte order.
    pub(crate) fn header(self, shape: [u64; 2]) -> io::Result<Vec<u8>> {
        fn header<T: AutoSerialize>(shape: &[u64]) -> io::Result<Vec<u8>> {
            let mut header = Vec::new();
            let options = WriteOptions::<T>::new().default_dtype().shape(shape);
            drop(options.writer(&mut header).begin_nd()?);
            Ok(header)
        }
        match self {
            Self::I32 => header::<i32>(&shape),
            Self::I64 => header::<i64>(&shape),
            Self::U64 => header::<u64>(&shape),
            Self::F64 => header::<f64>(&shape),
        }
    }
}
