//! The name of a node, and how a message shows a user's text.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

/// The name of a node. On the number line it is the position.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Name<'a> {
    /// The name of a node in a graph whose names are all whole numbers.
    Integer(i64),
    /// The name of a node in any other graph.
    Text(Cow<'a, str>),
}

impl Name<'_> {
    /// The same name, borrowing nothing.
    pub fn into_owned(self) -> Name<'static> {
        match self {
            Self::Integer(value) => Name::Integer(value),
            Self::Text(text) => Name::Text(text.into_owned().into()),
        }
    }

    /// The name as a whole number, if it is one. `17` and `17.0` are, but `007` is not.
    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(*value),
            Self::Text(text) => whole_number(text),
        }
    }

    /// The name as an error message shows it, with text in quotes.
    pub(crate) fn shown(&self) -> String {
        match self {
            Self::Integer(value) => value.to_string(),
            Self::Text(text) => quoted(text.as_bytes()),
        }
    }
}

fn whole_number(text: &str) -> Option<i64> {
    let (whole, zeros) = text.split_once('.').unwrap_or((text, "0"));
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let is_plain = whole == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
    let is_whole = !zeros.is_empty() && zeros.bytes().all(|digit| digit == b'0');
    whole.parse().ok().filter(|_| is_plain && is_whole)
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! name_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl<'a> From<$source> for Name<'a> {
            fn from(name: $source) -> Self {
                Self::$variant(name.into())
            }
        }
    )*};
}
name_from!(i64 => Integer, i32 => Integer, u32 => Integer, &'a str => Text, &'a String => Text, String => Text);

/// A user's text for a message: short, and with nothing in it that a terminal would act on.
pub(crate) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    let escaped: String = shown.chars().map(escape).collect();
    format!("`{escaped}{}`", if text.len() > SHOWN { "..." } else { "" })
}
