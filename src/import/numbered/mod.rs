//! The formats that number their nodes from 1, and promise their size at the top.

mod dimacs;
mod matrix_market;
mod metis;
mod reader;

use std::path::Path;

use reader::Reader;
pub(super) use reader::Words;

use crate::Setting::{Named, Off, On};
use crate::rows::Text;
use crate::{Error, Import, Network, Result};

#[derive(Clone, Copy)]
pub(super) enum Format {
    MatrixMarket,
    Dimacs,
    Metis,
}

impl Format {
    /// The format that the text's first lines give away, or else the one that its name promises.
    pub fn of(text: &mut Text) -> Result<Option<Self>> {
        let name = text.name().to_ascii_lowercase();
        let extension = Path::new(name.strip_suffix(".gz").unwrap_or(&name)).extension();
        let mut lines = text.preview()?.map(|(_, line)| line);
        Ok(match extension.and_then(|it| it.to_str()) {
            _ if lines.clone().next().is_some_and(matrix_market::is_banner) => {
                Some(Self::MatrixMarket)
            }
            _ if lines.find(|it| !dimacs::is_comment(it)).is_some_and(dimacs::is_banner) => {
                Some(Self::Dimacs)
            }
            Some("mtx") => Some(Self::MatrixMarket),
            Some("gr") => Some(Self::Dimacs),
            Some("graph") => Some(Self::Metis),
            _ => None,
        })
    }

    pub fn read(self, import: &Import, text: Text) -> Result<Network> {
        let (title, read): (_, fn(Reader) -> _) = match self {
            Self::MatrixMarket => ("Matrix Market", matrix_market::read),
            Self::Dimacs => ("DIMACS", dimacs::read),
            Self::Metis => ("METIS", metis::read),
        };
        let stray = [
            import.cost.as_ref().map(|_| Named("cost")),
            import.columns.as_ref().map(|_| Named("columns")),
            import.dialect.delimiter.map(|_| Named("delimiter")),
            import.header.map(|has_one| if has_one { On("header") } else { Off("header") }),
        ];
        if let Some(setting) = stray.into_iter().flatten().next() {
            let cause =
                format!("{} is in the {title} format, which fixes its columns", text.name());
            return Err(Error::advised(cause, "leave out {}", [setting]));
        }
        read(Reader::new(import, text))
    }
}
