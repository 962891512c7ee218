//! Numbers the nodes as their names come, and settles at the end whether those are integers or text.

use foldhash::HashMap;

use crate::error::{Error, Result, quoted};
use crate::graph::{Name, Names};
use crate::rows::{Fault, Number, is_grouped, is_missing, is_number};

/// The memory is looked at whenever a list has grown by so many bytes.
pub(super) const BYTES_BETWEEN_CHECKS: u64 = 16 << 20;
/// About what a name takes beside its text, in a map that has just doubled.
const BYTES_PER_NAME: u64 = 48;
/// An integer below this is small, and so is one below a few times the number of names.
const SMALL: usize = 1 << 17;
/// From here on, Excel saves a number as `1.23457E+11`, and its last digits are lost.
const ROUNDED_FROM: i64 = 10i64.pow(11);

/// The names so far, each with its ticket: the number of names that came before it.
#[derive(Debug, Default)]
pub(super) struct Roster {
    len: usize,
    /// Those that are spelled as an integer prints, so that their text need not be kept.
    integers: HashMap<i64, u32>,
    /// The same for small integers, as most ids are: for each its ticket plus 1, or 0.
    small: Vec<u32>,
    texts: HashMap<Box<str>, u32>,
    text_bytes: u64,
    /// Whether the names that a program has given are text, once there is one.
    given_as_text: Option<bool>,
    /// How many names are plainly text, and the first of them with its place.
    words: usize,
    first_word: Option<(String, u64)>,
    /// Whether some name is a whole number in another spelling, such as `17.0`.
    has_spelled_numbers: bool,
    /// Whether some name such as `1,000` or `1.234` is no whole number as it stands.
    has_grouped: bool,
    /// The place of the first name such as `NA`, and what to say if it stands among numbers.
    first_suspect: Option<(u64, Fault)>,
    /// The same for one such as `1,000` or `1.000`, among bare integers.
    first_grouped: Option<(u64, Fault)>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.len
    }

    /// About the memory that the names take.
    pub fn bytes(&self) -> u64 {
        BYTES_PER_NAME * self.len() as u64 + self.text_bytes
    }

    pub fn are_numbers(&self) -> bool {
        (self.has_spelled_numbers || self.has_integers()) && !self.has_words() && !self.has_grouped
    }

    fn has_integers(&self) -> bool {
        self.len > self.texts.len()
    }

    fn has_words(&self) -> bool {
        self.words > 0 || self.given_as_text == Some(true)
    }

    /// The first word and its line, if most names in a file are numbers.
    pub fn first_word(&self) -> Option<(String, u64)> {
        self.first_word.clone().filter(|_| {
            self.given_as_text.is_none()
                && 2 * self.words <= self.len
                && (self.has_integers() || self.has_spelled_numbers)
        })
    }

    pub fn contains(&self, name: &Name) -> bool {
        match key_of(name) {
            Ok(value) => self.small_ticket(value).is_some() || self.integers.contains_key(&value),
            Err(text) => self.texts.contains_key(text),
        }
    }

    /// Makes the names keep their type, as those that a program gives must.
    #[inline]
    pub fn keep_type(&mut self, name: &Name) -> Result<(), Fault> {
        let is_text = matches!(name, Name::Text(_));
        if is_text != *self.given_as_text.get_or_insert(is_text) {
            let among =
                if is_text { "a string among integers" } else { "an integer among strings" };
            return Err(format!("{} is {among}; give all names one type", name.shown()).into());
        }
        Ok(())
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
        self.small_ticket(value).unwrap_or_else(|| self.look_up(value))
    }

    #[inline]
    fn small_ticket(&self, value: i64) -> Option<u32> {
        self.small.get(usize::try_from(value).ok()?)?.checked_sub(1)
    }

    /// What is small grows with the list, so a small integer may have been a large one.
    fn look_up(&mut self, value: i64) -> u32 {
        let next = self.len as u32;
        let ticket = match usize::try_from(value).ok().filter(|&it| it < SMALL + 4 * self.len) {
            Some(small) => {
                let ticket = self.integers.get(&value).copied().unwrap_or(next);
                self.small.resize(self.small.len().max(small + 1), 0);
                self.small[small] = ticket + 1;
                ticket
            }
            None => *self.integers.entry(value).or_insert(next),
        };
        self.len += usize::from(ticket == next);
        ticket
    }

    fn enrol(&mut self, text: &str, place: u64) -> Result<u32, Fault> {
        if text.is_empty() {
            return Err("a name is empty".into());
        }
        if self.words == 0 || !text.starts_with(char::is_alphabetic) {
            self.classify(text, place);
        } else {
            self.words += 1;
        }
        self.text_bytes += text.len() as u64;
        self.texts.insert(text.into(), self.len as u32);
        self.len += 1;
        Ok(self.len as u32 - 1)
    }

    fn classify(&mut self, text: &str, place: u64) {
        let is_whole = whole(text).is_some() || is_rounded(text);
        self.has_spelled_numbers |= is_whole;
        if !text.contains('_') && is_grouped(text.as_bytes()) {
            self.has_grouped |= !is_whole;
            self.first_grouped.get_or_insert_with(|| (place, may_be_grouped(text)));
        } else if let Some(fault) = suspicion(text) {
            self.first_suspect.get_or_insert((place, fault));
        } else if !is_whole {
            self.words += 1;
            self.first_word.get_or_insert_with(|| (text.to_owned(), place));
        }
    }

    /// The names in the order of their tickets: all integers, or all text.
    pub fn into_list(mut self) -> Result<Vec<Name<'static>>, (u64, Fault)> {
        let (are_numbers, mut names) = (self.are_numbers(), vec![Name::Integer(0); self.len]);
        let grouped =
            self.first_grouped.take().filter(|_| !self.has_words() && self.has_integers());
        self.first_suspect.filter(|_| are_numbers).or(grouped).map_or(Ok(()), Err)?;
        let small =
            (0..).zip(self.small).filter_map(|(value, it)| Some((value, it.checked_sub(1)?)));
        for (value, ticket) in small.chain(self.integers) {
            names[ticket as usize] =
                if are_numbers { value.into() } else { value.to_string().into() };
        }
        for (text, ticket) in self.texts {
            let number = are_numbers.then(|| whole(&text)).flatten();
            names[ticket as usize] = number.map_or_else(|| text.into_string().into(), Name::from);
        }
        Ok(names)
    }

    /// The graph's names, and the node for each ticket. Integers rise. Text keeps the order of the
    /// tickets, after those in `first`.
    pub fn into_names(
        self,
        first: &[u32],
        locate: impl Fn((u64, Fault)) -> Error,
    ) -> Result<(Names, Vec<u32>)> {
        let (are_numbers, list) = (self.are_numbers(), self.into_list().map_err(locate)?);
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
        Ok((Names::of(ordered)?, node_of))
    }
}

/// The whole number that a name is. R and NumPy write some as `1e+05`, and Excel as `1E+05`.
pub(super) fn whole(text: &str) -> Option<i64> {
    Name::from(text).as_integer().or_else(|| in_powers(text)?.integer())
}

fn in_powers(text: &str) -> Option<Number> {
    Number::read(text.as_bytes(), None).filter(|_| text.contains("e+") || text.contains("E+"))
}

/// Whether a name is a whole number that has lost its last digits.
pub(super) fn is_rounded(text: &str) -> bool {
    let float = in_powers(text)
        .or_else(|| Number::read(text.as_bytes(), None).filter(|_| text.contains('.')));
    float.is_some_and(|it| {
        it.is_rounded() || text.contains('E') && it.integer() >= Some(ROUNDED_FROM)
    })
}

pub(super) fn rounded(name: &str) -> Fault {
    format!("`{name}` is an id that a float or a spreadsheet has rounded; save ids as integers")
        .into()
}

/// What to say of a name among numbers, if it is sooner a slip than a word.
fn suspicion(name: &str) -> Option<Fault> {
    let remark = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_remark = remark.starts_with('#')
        || remark.starts_with(' ')
            && remark.trim_start().starts_with(|c: char| !c.is_alphanumeric());
    let cause = if is_missing(name.as_bytes()) {
        "is a missing value"
    } else if !name.is_ascii() && is_number(name.as_bytes()) {
        "needs plain digits"
    } else if is_remark || !name.contains(char::is_alphanumeric) {
        "is no node"
    } else {
        return is_rounded(name).then(|| rounded(name));
    };
    Some(format!("{} {cause}, since all other names are numbers", quoted(name.as_bytes())).into())
}

pub(super) fn may_be_grouped(name: &str) -> Fault {
    format!("`{name}` may be a number in groups; write its digits alone").into()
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
