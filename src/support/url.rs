//! Tells a URL from a path. Only local files can be mapped and renamed.

use std::path::Path;

use crate::error::{Error, Result};

/// Fails for a URL such as `s3://bucket/x`, which the system would take for a folder named `s3:`.
///
/// A scheme followed by `:/` is enough, because Python's `Path` merges the two slashes. A scheme of
/// one letter is a drive, as in `C:/x`.
pub fn refuse_url(path: &Path) -> Result<()> {
    let text = path.to_string_lossy();
    // fsspec chains schemes, as in `simplecache::s3://bucket/x`.
    let is_in_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.:_".contains(c);
    match text.split_once(":/") {
        Some((scheme, _)) if scheme.len() > 1 && scheme.chars().all(is_in_scheme) => {
            let cause = format!("{text} is a URL, and only local files can be used");
            Err(Error::advised(cause, "name a local path, and copy to or from there", []))
        }
        _ => Ok(()),
    }
}

#[test]
fn only_a_scheme_at_the_start_makes_a_url() {
    for url in ["s3://bucket/x", "s3:/bucket/x", "file:///x", "simplecache::gs://bucket/x"] {
        assert!(refuse_url(url.as_ref()).is_err(), "{url}");
    }
    for path in ["C:/x", "C://x", "./s3://x", "/data/s3://x", "12:30.csv", "x"] {
        assert!(refuse_url(path.as_ref()).is_ok(), "{path}");
    }
}
