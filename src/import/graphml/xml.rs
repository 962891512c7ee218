//! Feeds text to the XML parser, and words the parser's errors.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;
use quick_xml::events::attributes::Attribute;

use crate::error::{Error, quoted};
use crate::rows::{Fault, Text};

/// The most bytes in one tag or one text.
pub(super) const EVENT_LIMIT: usize = 64 << 20;

/// The values of these attributes, each empty if the tag lacks it. Only XML's own entities expand.
#[inline]
pub(super) fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], Fault> {
    attributes_and_others(tag, names, |_| Ok(()))
}

/// Like [`attributes`], and passes each attribute that is not in `names` to `take_other`.
#[inline]
pub(super) fn attributes_and_others<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
    mut take_other: impl FnMut(Attribute) -> Result<(), Fault>,
) -> Result<[Cow<'a, str>; N], Fault> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| malformed(error.into()))?;
        if let Some(place) = names.iter().position(|&name| name == attribute.key.0) {
            values[place] =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
        } else {
            take_other(attribute)?;
        }
    }
    Ok(values)
}

/// The fault for an error of the XML parser.
#[cold]
pub(super) fn malformed(error: quick_xml::Error) -> Fault {
    match error {
        quick_xml::Error::Io(error) => error.to_string().into(),
        quick_xml::Error::Encoding(_) => "this is not UTF-8; save the file as UTF-8".into(),
        error => {
            let cause = std::error::Error::source(&error).unwrap_or(&error).to_string();
            format!("the XML cannot be read: {}", quoted(cause.as_bytes())).into()
        }
    }
}

pub(super) const TOO_LONG: &str = "a tag or a text is longer than the limit of 64 MiB";

/// Lets the XML parser read a [`Text`]. Lines are counted only when a line's number is asked for.
pub(super) struct XmlSource {
    pub text: Text,
    /// How many bytes of [`Text::rest`] the parser has consumed.
    used: usize,
    /// How many bytes have been fetched for the current event. The caller resets it after each
    /// event.
    pub event_bytes: usize,
}

impl XmlSource {
    pub fn new(text: Text) -> Self {
        Self { text, used: 0, event_bytes: 0 }
    }

    /// The number of the line that the parser has reached.
    pub fn line(&mut self) -> u64 {
        self.text.take(std::mem::take(&mut self.used));
        self.text.line()
    }

    pub fn error(&mut self, fault: Fault) -> Error {
        let line = self.line();
        self.text.error(line, fault)
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.line();
        let failed = |error: Error| io::Error::other(error.worded(ToString::to_string));
        while self.text.rest().is_empty() && self.text.read_more().map_err(failed)? {}
        self.event_bytes += self.text.rest().len();
        (self.event_bytes <= EVENT_LIMIT).then_some(()).ok_or_else(|| io::Error::other(TOO_LONG))
    }
}

impl BufRead for XmlSource {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.text.rest().len() {
            self.refill()?;
        }
        Ok(&self.text.rest()[self.used..])
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.used += len;
    }
}

impl Read for XmlSource {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&len| self.consume(len))
    }
}
