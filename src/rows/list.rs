//! Reads a list of nodes: each line that is not empty or a comment is one name.

use super::cell::{ChosenCell, RawCell};
use super::fault::Fault;
use super::input::Input;
use super::line::comment;
use super::text::{Text, foreign_format};
use crate::error::{Error, Result, quoted};
use crate::graph::{MAX_LIMIT, Name, NodeSet};

impl NodeSet {
    /// The nodes of a graph that `input` lists, one on each line.
    pub fn read(input: Input) -> Result<Self> {
        Self::read_as(input, |text| Ok(name_in(text)?.into_owned()))
    }

    /// The positions of the number line that `input` lists. They may be spelled as in `1e6`.
    pub fn read_positions(input: Input) -> Result<Self> {
        Self::read_as(input, |text| {
            let cell = ChosenCell { commas_group: false, ..ChosenCell::new(text, None) };
            match cell.number() {
                Ok(position) if position <= MAX_LIMIT.into() => Ok(Name::Integer(position as i64)),
                Ok(_) => Err(format!("{} is beyond any table", quoted(text)).into()),
                Err(cause) => Err(format!("{} {cause}", quoted(text)).into()),
            }
        })
    }

    fn read_as(input: Input, name: fn(&[u8]) -> Result<Name<'static>, Fault>) -> Result<Self> {
        let mut list = NameLines::open(input).map_err(Error::in_graph)?;
        let mut names = Vec::new();
        while let Some((_, name)) = list.next(name).map_err(Error::in_graph)? {
            names.push(name);
        }
        Ok(Self::List(names))
    }
}

impl Name<'_> {
    /// How to write this name in a list of nodes, so that it is read back unchanged. It gets quotes
    /// or a leading `'` if it needs them. A name with a line break, or with a space at either end,
    /// cannot be written.
    #[doc(hidden)]
    pub fn to_list_line(&self) -> Option<String> {
        let name = self.to_string();
        let is_read = |line: &String| {
            let line = line.as_bytes();
            RawCell(line).name() == name.as_bytes()
                && comment(line).is_none()
                && foreign_format(line).is_none()
        };
        let spellings =
            [name.clone(), format!("\"{}\"", name.replace('"', "\"\"")), format!("'{name}")];
        spellings.into_iter().find(is_read).filter(|line| !line.contains(['\n', '\r']))
    }
}

/// Text with one name on each line.
pub(crate) struct NameLines(pub Text);

impl NameLines {
    pub fn open(input: Input) -> Result<Self> {
        input.text().map(Self)
    }

    /// The number of the next line with a name, and what `read` makes of that name. The name comes
    /// without its quotes and spaces.
    pub fn next<T>(
        &mut self,
        read: impl FnOnce(&[u8]) -> Result<T, Fault>,
    ) -> Result<Option<(u64, T)>> {
        while let Some((number, line)) = self.0.next_line()? {
            let text = RawCell(line).name();
            if !text.is_empty() && comment(line).is_none() {
                let item = read(&text).map_err(|fault| self.0.error(number, fault))?;
                return Ok(Some((number, item)));
            }
        }
        Ok(None)
    }
}

/// The name that a cell spells.
#[inline]
pub(crate) fn name_in(text: &[u8]) -> Result<Name<'_>, Fault> {
    let not_text = |_| format!("{} is not UTF-8; save the file as UTF-8", quoted(text)).into();
    str::from_utf8(text).map(Name::from).map_err(not_text)
}
