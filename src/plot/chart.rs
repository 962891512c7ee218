//! What all pictures share.

use plotters::style::{FontStyle, register_font};

/// The family that text is drawn in. An SVG viewer picks its own font of that family.
pub(crate) const FONT: &str = "sans-serif";

pub(crate) type DrawResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Makes the built-in DejaVu Sans stand for [`FONT`], so that drawing needs nothing installed.
pub(crate) fn load_font() -> DrawResult<()> {
    register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| "the built-in font is unreadable".into())
}
