//! Reads one leaf column of a Parquet file through all its row groups.

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once, PoisonError};

use parquet::basic::Compression::{BROTLI, LZ4, LZ4_RAW, LZO};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, Length, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

/// Runs `read`, which hands a user's file to the parquet crate. That panics on some damage, so a
/// panic becomes an error, and is not printed.
pub(crate) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                print(panic);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(damaged()))
}

fn damaged() -> ParquetError {
    ParquetError::General("the input is damaged".into())
}

/// An open Parquet file, which threads can share.
#[derive(Clone)]
pub(crate) struct Source {
    /// All readers of its columns move one position in the file, so they take turns.
    file: Arc<Mutex<SerializedFileReader<File>>>,
    pub metadata: Arc<FileMetaData>,
    rows: u64,
    bytes: u64,
}

impl Source {
    pub fn new(file: File) -> Result<Self> {
        let bytes = file.len();
        let file = guarded(|| SerializedFileReader::new(file))?;
        let groups = file.metadata().row_groups().iter();
        let rows =
            groups.fold(0u64, |rows, group| rows.saturating_add(group.num_rows().cast_unsigned()));
        let metadata = Arc::new(file.metadata().file_metadata().clone());
        if rows != metadata.num_rows().cast_unsigned() {
            return Err(damaged());
        }
        Ok(Self { file: Arc::new(Mutex::new(file)), metadata, rows, bytes })
    }

    pub fn schema(&self) -> &SchemaDescriptor {
        self.metadata.schema_descr()
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}

/// Some rows of a column, with Parquet's levels for nulls and lists where the column has them.
#[derive(Default)]
pub(crate) struct Levels<V> {
    pub values: Vec<V>,
    pub definitions: Vec<i16>,
    pub repetitions: Vec<i16>,
}

pub(crate) struct Leaf<T: DataType> {
    source: Source,
    leaf: usize,
    next_group: usize,
    reader: Option<ColumnReaderImpl<T>>,
}

impl<T: DataType> Leaf<T> {
    pub fn new(source: &Source, leaf: usize) -> Self {
        Self { source: source.clone(), leaf, next_group: 0, reader: None }
    }

    /// The number of rows read, from one to `most`, and their levels. They all come from one row
    /// group, so they take no more memory than the file's writer has allowed.
    pub fn read(&mut self, most: usize) -> Result<(usize, Levels<T::T>)> {
        guarded(|| self.read_unguarded(most))
    }

    fn read_unguarded(&mut self, most: usize) -> Result<(usize, Levels<T::T>)> {
        let file = self.source.file.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(reader) = &mut self.reader {
                let mut levels = Levels::default();
                let Levels { values, definitions, repetitions } = &mut levels;
                let (rows, ..) =
                    reader.read_records(most, Some(definitions), Some(repetitions), values)?;
                if rows > 0 {
                    return Ok((rows.min(most), levels));
                }
            }
            if self.next_group == file.num_row_groups() {
                return Err(ParquetError::EOF("a column has fewer rows than the file".into()));
            }
            let group = file.get_row_group(self.next_group)?;
            let codec = group.metadata().columns().get(self.leaf).map(|it| it.compression());
            if matches!(codec, Some(BROTLI(_) | LZ4 | LZ4_RAW | LZO)) {
                let advice = "lz4, brotli and lzo are not read; save the file with snappy or zstd";
                return Err(ParquetError::General(advice.into()));
            }
            let pages = group.get_column_page_reader(self.leaf)?;
            self.reader =
                Some(ColumnReaderImpl::new(self.source.schema().column(self.leaf), pages));
            self.next_group += 1;
        }
    }
}
