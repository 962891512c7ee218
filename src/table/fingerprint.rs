//! Tells one table from another, without reading its answers.

use super::Table;
use crate::error::Result;
use crate::support::pages::stored_len;

impl Table {
    /// A checksum of what the table is for: its graph or rules, its names, its pairs and its layout.
    /// A cache of answers needs it in its key, since another table may take the same path.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> Result<u32> {
        let (header, file) = (self.header(), &self.file.own.bytes);
        let encoded = header.encode();
        let mut checksum = crc32fast::Hasher::new();
        // The header ends with its own checksum, and a CRC over both would be the same for all.
        checksum.update(&encoded[..encoded.len() - size_of::<u32>()]);
        self.while_unchanged(|| {
            for array in header.array_ranges(encoded.len()).take(header.graph_arrays()) {
                let page_checksums = array.end..array.start + stored_len(array.end - array.start);
                checksum.update(&file[page_checksums.start as usize..page_checksums.end as usize]);
            }
            Ok(checksum.finalize())
        })
    }
}
