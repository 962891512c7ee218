//! Gives each distinct name a number as it is read, which is known as interning.
//!
//! That number is the name's *serial*: 0 for the first name seen, 1 for the second, and so on. It
//! is not yet the node's number. Only at the end is it known whether all names are integers, and
//! that decides the order of the nodes and whether `17` and `17.0` are one node.

use foldhash::HashMap;

use crate::error::{Error, Result, quoted};
use crate::graph::{Name, Names};
use crate::rows::{Fault, Number, is_grouped, is_missing, is_number};

/// The free memory is checked each time the names and edges have grown by this many bytes.
pub(super) const BYTES_BETWEEN_CHECKS: u64 = 16 << 20;
/// About what a name takes beside its text, in a map that has just doubled.
const BYTES_PER_NAME: u64 = 48;
/// An integer is *small* if it is below this limit plus [`SMALL_PER_NAME`] for each name so far.
/// Small integers index an array, which is faster than a map.
const SMALL_LIMIT: usize = 1 << 17;
const SMALL_PER_NAME: usize = 4;
/// From here on, Excel saves a number as `1.23457E+11`, and its last digits are lost.
const ROUNDED_FROM: i64 = 10i64.pow(11);

/// The names so far, each with its serial, and what they show about being numbers or text.
#[derive(Debug, Default)]
pub(super) struct NameInterner {
    /// The number of distinct names, which is also the next serial.
    len: usize,
    /// The serials of integers that were not small when first seen. Only the usual spelling counts:
    /// `17` and `-3` are integers here, and `017` and `17.0` are in `texts`.
    integers: HashMap<i64, u32>,
    /// For each small integer, its serial plus 1, or 0 if it has not been seen. Most ids are small.
    small: Vec<u32>,
    /// The serials of all other names.
    texts: HashMap<Box<str>, u32>,
    text_bytes: u64,
    /// For names from memory, whether they are text. It is `None` for a file, whose names have no
    /// type.
    given_as_text: Option<bool>,
    /// How many names are *words*: plainly text, and no number in any spelling.
    word_count: usize,
    /// The first word and its place.
    first_word: Option<(String, u64)>,
    /// Whether some name is a whole number in another spelling, such as `17.0`.
    has_spelled_numbers: bool,
    /// Whether some name such as `1,000` or `1.234` is no whole number as it stands.
    has_grouped: bool,
    /// The place of the first name such as `NA` or `?`, and the fault to report if all other names
    /// turn out to be numbers.
    first_slip: Option<(u64, Fault)>,
    /// The place of the first name such as `1,000` or `1.000`, and the fault to report if it turns
    /// out to stand among bare integers.
    first_grouped: Option<(u64, Fault)>,
}

impl NameInterner {
    pub fn len(&self) -> usize {
        self.len
    }

    /// About the memory that the names take.
    pub fn bytes(&self) -> u64 {
        BYTES_PER_NAME * self.len() as u64 + self.text_bytes
    }

    /// Whether the names so far would make a graph with numbered nodes.
    pub fn are_numbers(&self) -> bool {
        (self.has_spelled_numbers || self.has_integers()) && !self.has_words() && !self.has_grouped
    }

    fn has_integers(&self) -> bool {
        self.len > self.texts.len()
    }

    fn has_words(&self) -> bool {
        self.word_count > 0 || self.given_as_text == Some(true)
    }

    /// The first word and its line, if at most half of a file's names are words and others are
    /// numbers. The user then hears which word has turned the numbered nodes into text.
    pub fn first_word(&self) -> Option<(String, u64)> {
        self.first_word.clone().filter(|_| {
            self.given_as_text.is_none()
                && 2 * self.word_count <= self.len
                && (self.has_integers() || self.has_spelled_numbers)
        })
    }

    pub fn contains(&self, name: &Name) -> bool {
        match key_of(name) {
            Ok(value) => self.small_serial(value).is_some() || self.integers.contains_key(&value),
            Err(text) => self.texts.contains_key(text),
        }
    }

    /// Notes the type of a name from memory, where `"17"` stays text. It fails if an earlier name
    /// had the other type.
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

    /// The serial of `name`, which gets the next one if it is new.
    #[inline]
    pub fn serial(&mut self, name: &Name, place: u64) -> Result<u32, Fault> {
        match key_of(name) {
            Ok(value) => Ok(self.serial_of_integer(value)),
            Err(text) => {
                self.texts.get(text).copied().map_or_else(|| self.intern_new_text(text, place), Ok)
            }
        }
    }

    #[inline]
    pub fn serial_of_integer(&mut self, value: i64) -> u32 {
        self.small_serial(value).unwrap_or_else(|| self.intern_integer(value))
    }

    #[inline]
    fn small_serial(&self, value: i64) -> Option<u32> {
        self.small.get(usize::try_from(value).ok()?)?.checked_sub(1)
    }

    /// The serial of an integer that `small` does not hold. The limit of small integers grows with
    /// the names, so a value that is small now may already be in `integers`.
    fn intern_integer(&mut self, value: i64) -> u32 {
        let next = self.len as u32;
        let serial = match usize::try_from(value)
            .ok()
            .filter(|&it| it < SMALL_LIMIT + SMALL_PER_NAME * self.len)
        {
            Some(small) => {
                let serial = self.integers.get(&value).copied().unwrap_or(next);
                self.small.resize(self.small.len().max(small + 1), 0);
                self.small[small] = serial + 1;
                serial
            }
            None => *self.integers.entry(value).or_insert(next),
        };
        self.len += usize::from(serial == next);
        serial
    }

    fn intern_new_text(&mut self, text: &str, place: u64) -> Result<u32, Fault> {
        if text.is_empty() {
            return Err("a name is empty".into());
        }
        // After one word the names are text for certain, so a name that starts with a letter needs
        // no closer look.
        if self.word_count == 0 || !text.starts_with(char::is_alphabetic) {
            self.classify(text, place);
        } else {
            self.word_count += 1;
        }
        self.text_bytes += text.len() as u64;
        self.texts.insert(text.into(), self.len as u32);
        self.len += 1;
        Ok(self.len as u32 - 1)
    }

    /// Notes whether a new name is a number in another spelling, a likely slip, or a word.
    fn classify(&mut self, text: &str, place: u64) {
        let is_whole = whole(text).is_some() || is_rounded(text);
        self.has_spelled_numbers |= is_whole;
        if !text.contains('_') && is_grouped(text.as_bytes()) {
            self.has_grouped |= !is_whole;
            self.first_grouped.get_or_insert_with(|| (place, may_be_grouped(text)));
        } else if let Some(fault) = slip_among_numbers(text) {
            self.first_slip.get_or_insert((place, fault));
        } else if !is_whole {
            self.word_count += 1;
            self.first_word.get_or_insert_with(|| (text.to_owned(), place));
        }
    }

    /// The names in the order of their serials, either all integers or all text. It fails, with the
    /// name's place, if a slip such as `NA` stands among numbers.
    pub fn into_list(self) -> Result<Vec<Name<'static>>, (u64, Fault)> {
        let are_numbers = self.are_numbers();
        let is_among_integers = !self.has_words() && self.has_integers();
        if are_numbers && let Some(slip) = self.first_slip {
            return Err(slip);
        }
        if is_among_integers && let Some(grouped) = self.first_grouped {
            return Err(grouped);
        }
        let mut names = vec![Name::Integer(0); self.len];
        let small =
            (0..).zip(self.small).filter_map(|(value, entry)| Some((value, entry.checked_sub(1)?)));
        for (value, serial) in small.chain(self.integers) {
            names[serial as usize] =
                if are_numbers { value.into() } else { value.to_string().into() };
        }
        for (text, serial) in self.texts {
            let number = are_numbers.then(|| whole(&text)).flatten();
            names[serial as usize] = number.map_or_else(|| text.into_string().into(), Name::from);
        }
        Ok(names)
    }

    /// The graph's names in the order of its nodes, and the node for each serial.
    ///
    /// Integers are put in rising order. Text stays in the order of the serials, except that the
    /// serials in `first` come before all others.
    pub fn into_names(
        self,
        first: &[u32],
        locate: impl Fn((u64, Fault)) -> Error,
    ) -> Result<(Names, Vec<u32>)> {
        let are_numbers = self.are_numbers();
        let list = self.into_list().map_err(locate)?;
        let rank = |serial: u32| match list[serial as usize] {
            Name::Integer(value) if are_numbers => value,
            _ => {
                let among_first = first.iter().position(|&other| other == serial);
                among_first.unwrap_or(first.len() + serial as usize) as i64
            }
        };
        let mut ranked: Vec<(i64, u32)> = (0..list.len() as u32).map(|it| (rank(it), it)).collect();
        ranked.sort_unstable();
        // `17` and `17.0` have two serials, and are one node.
        let (mut node_of, mut ordered) = (vec![0; list.len()], Vec::with_capacity(list.len()));
        for same in ranked.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(_, serial)| node_of[serial as usize] = ordered.len() as u32);
            ordered.push(&list[same[0].1 as usize]);
        }
        Ok((Names::of(ordered)?, node_of))
    }
}

/// The integer that `text` spells, if any. R and NumPy write some as `1e+05`, and Excel as `1E+05`.
pub(super) fn whole(text: &str) -> Option<i64> {
    Name::from(text).as_integer().or_else(|| in_scientific_notation(text)?.integer())
}

fn in_scientific_notation(text: &str) -> Option<Number> {
    Number::read(text.as_bytes(), None).filter(|_| text.contains("e+") || text.contains("E+"))
}

/// Whether a name is a whole number that has lost its last digits.
pub(super) fn is_rounded(text: &str) -> bool {
    let float = in_scientific_notation(text)
        .or_else(|| Number::read(text.as_bytes(), None).filter(|_| text.contains('.')));
    float.is_some_and(|it| {
        it.is_rounded() || text.contains('E') && it.integer() >= Some(ROUNDED_FROM)
    })
}

/// The fault of a name for which [`is_rounded`] holds.
pub(super) fn rounded(name: &str) -> Fault {
    format!("`{name}` is an id that a float or a spreadsheet has rounded; save ids as integers")
        .into()
}

/// The fault to report if `name` stands among numbers, where it is more likely a slip than a node.
/// Examples are `NA`, `?`, `3 # bridge` and `1.23457E+11`.
fn slip_among_numbers(name: &str) -> Option<Fault> {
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

/// The key under which `name` is interned: `Ok` with an integer that prints exactly as the name, or
/// else `Err` with the text.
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
