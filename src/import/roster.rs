//! Numbers the nodes as their names come, and settles at the end whether those are integers or text.

use foldhash::HashMap;

use crate::graph::{Name, Names};
use crate::rows::{Fault, is_missing};

/// The memory is looked at whenever a list has grown by so many bytes.
pub(super) const BYTES_BETWEEN_CHECKS: u64 = 16 << 20;
/// About what a name takes beside its text, in a map that has just doubled.
const BYTES_PER_NAME: u64 = 48;

/// The names so far, each with its ticket: the number of names that came before it.
#[derive(Debug, Default)]
pub(super) struct Roster {
    /// Those that are spelled as an integer prints, so that their text need not be kept.
    integers: HashMap<i64, u32>,
    texts: HashMap<Box<str>, u32>,
    text_bytes: u64,
    /// Whether some name is neither a whole number nor a word for a missing one.
    has_words: bool,
    has_numbers: bool,
    /// The first word such as `NA`, after its place in the input.
    first_missing: Option<(u64, String)>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.integers.len() + self.texts.len()
    }

    /// About the memory that the names take.
    pub fn bytes(&self) -> u64 {
        BYTES_PER_NAME * self.len() as u64 + self.text_bytes
    }

    pub fn are_numbers(&self) -> bool {
        self.has_numbers && !self.has_words
    }

    pub fn contains(&self, name: &Name) -> bool {
        match key_of(name) {
            Ok(value) => self.integers.contains_key(&value),
            Err(text) => self.texts.contains_key(text),
        }
    }

    #[inline]
    pub fn ticket(&mut self, name: &Name, place: u64) -> Result<u32, Fault> {
        match key_of(name) {
            Ok(value) => Ok(self.ticket_of_integer(value)),
            Err(text) => self.texts.get(text).copied().map_or_else(|| self.enrol(text, place), Ok),
        }
    }

    #[inline]
    pub fn ticket_of_integer(&mut self, value: i64) -> u32 {
        let next = self.len() as u32;
        self.has_numbers = true;
        *self.integers.entry(value).or_insert(next)
    }

    fn enrol(&mut self, text: &str, place: u64) -> Result<u32, Fault> {
        if text.is_empty() {
            return Err("a name is empty".into());
        } else if Name::from(text).as_integer().is_some() {
            self.has_numbers = true;
        } else if is_missing(text.as_bytes()) {
            self.first_missing.get_or_insert_with(|| (place, text.to_owned()));
        } else {
            self.has_words = true;
        }
        let ticket = self.len() as u32;
        self.text_bytes += text.len() as u64;
        self.texts.insert(text.into(), ticket);
        Ok(ticket)
    }

    /// The names in the order of their tickets: all integers, or all text.
    pub fn into_list(self) -> Result<Vec<Name<'static>>, (u64, Fault)> {
        let (are_numbers, mut names) = (self.are_numbers(), vec![Name::Integer(0); self.len()]);
        if let Some((place, word)) = self.first_missing.filter(|_| are_numbers) {
            let reason = format!("`{word}` is a missing value, since all other names are numbers");
            return Err((place, reason.into()));
        }
        for (value, ticket) in self.integers {
            names[ticket as usize] =
                if are_numbers { value.into() } else { value.to_string().into() };
        }
        for (text, ticket) in self.texts {
            let name = Name::from(text.into_string());
            names[ticket as usize] =
                name.as_integer().filter(|_| are_numbers).map_or(name, Name::from);
        }
        Ok(names)
    }

    /// The graph's names, and the node for each ticket. Integers rise. Text keeps the order of the
    /// tickets, after those in `first`.
    pub fn into_names(self, first: &[u32]) -> Result<(Names, Vec<u32>), (u64, Fault)> {
        let (are_numbers, list) = (self.are_numbers(), self.into_list()?);
        let rank = |ticket: u32| match list[ticket as usize] {
            Name::Integer(value) if are_numbers => value,
            _ => first.iter().position(|&it| it == ticket).unwrap_or(first.len() + ticket as usize)
                as i64,
        };
        let mut ranked: Vec<(i64, u32)> = (0..list.len() as u32).map(|it| (rank(it), it)).collect();
        ranked.sort_unstable();
        // `17` and `17.0` have two tickets, and are one node.
        let (mut node_of, mut ordered) = (vec![0; list.len()], Vec::with_capacity(list.len()));
        for same in ranked.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(_, ticket)| node_of[ticket as usize] = ordered.len() as u32);
            ordered.push(&list[same[0].1 as usize]);
        }
        Ok((index(ordered.into_iter()), node_of))
    }
}

/// The integer that prints as `name`, or else its text.
#[inline]
fn key_of<'a>(name: &'a Name) -> Result<i64, &'a str> {
    match name {
        Name::Integer(value) => Ok(*value),
        Name::Text(text) => match text.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => text.parse().or(Err(text)),
            _ => Err(text),
        },
    }
}

/// The names must differ, and be of one kind.
pub(super) fn index<'a>(names: impl Iterator<Item = &'a Name<'a>>) -> Names {
    let (mut integers, mut text, mut starts) = (Vec::new(), String::new(), vec![0]);
    for name in names {
        match name {
            Name::Integer(value) => integers.push(*value),
            Name::Text(name) => {
                text.push_str(name);
                starts.push(text.len());
            }
        }
    }
    if text.is_empty() { Names::integers(&integers) } else { Names::text(text, &starts) }
}
