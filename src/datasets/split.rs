//! Divides a sample into named parts, such as a training set and a test set.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::Pair;
use crate::error::{Error, Result};
use crate::formats::Field;
use crate::output::{is_part_name, part_path};
use crate::rows::{self, Input, KnownNodes, RowOptions};
use crate::support::choice::Choice;
use crate::support::random::Random;

/// Named parts and their shares, written like `train=0.9,test=0.1`. The shares add up to 1, or to
/// 100.
#[derive(Clone, Debug, PartialEq)]
pub struct Split(Vec<(String, f64)>);

/// What the parts of a [`Split`] do not share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitBy {
    /// No pair is in two parts. On a graph, a pair and its reverse are never in two parts either,
    /// whatever the split is by.
    #[default]
    Pair,
    /// No N is in two parts.
    Source,
    /// No K is in two parts.
    Target,
}

impl Choice for SplitBy {
    const ALL: &[(&str, Self)] =
        &[("pair", Self::Pair), ("source", Self::Source), ("target", Self::Target)];
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts: Vec<(String, f64)> = Vec::new();
        for part in text.split(',') {
            let bad = |reason| Error::invalid(format!("bad part `{part}`: {reason}"));
            let (name, share) =
                part.split_once('=').ok_or_else(|| bad("write NAME=SHARE, as in train=0.9"))?;
            let (name, share) = (name.trim(), share.trim().trim_end_matches('%').parse::<f64>());
            if !is_part_name(name) {
                return Err(bad(
                    "a name goes into a file name, so it may hold only letters, digits, _ and -",
                ));
            }
            if parts.iter().any(|(other, _)| other.to_lowercase() == name.to_lowercase()) {
                return Err(bad("its name is used twice"));
            }
            let Some(share) = share.ok().filter(|&share| share > 0.0) else {
                return Err(bad("its share must be a number above 0"));
            };
            parts.push((name.to_owned(), share));
        }
        let total: f64 = parts.iter().map(|(_, share)| share).sum();
        if ![1.0, 100.0].iter().any(|whole| (total / whole - 1.0).abs() < 0.002) {
            return Err(Error::invalid(format!("the shares add up to {}, not to 1", total as f32)));
        }
        Ok(Self(parts.into_iter().map(|(name, share)| (name, share / total)).collect()))
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|(name, share)| format!("{name}={}", *share as f32));
        f.write_str(&parts.collect::<Vec<_>>().join(","))
    }
}

impl Split {
    /// The file of each part: that of `train` is `d.train.csv` where `path` is `d.csv`.
    pub fn paths(&self, path: &Path) -> Vec<PathBuf> {
        self.0.iter().map(|(name, _)| part_path(path, name)).collect()
    }
}

/// The fields of a file that looks like a part: its columns are a pair, and then only fields.
/// It is `None` for a file that is only named like a part, such as one of grades or predictions.
pub(super) fn fields_of_part(path: &Path) -> Option<Vec<Field>> {
    let wanted = RowOptions { header: Some(true), ..RowOptions::default() };
    let (shape, _) = rows::open(
        Input::open(path).ok()?.opened(wanted.dialect).ok()?,
        &wanted,
        KnownNodes::Unseen,
    )
    .ok()?;
    let names = &shape.columns.names;
    if let Some(grid) = shape.grid()
        && (!grid.written_header().iter().map(|it| it.0).eq(names)
            || !b",\t".contains(&grid.separator))
    {
        return None;
    }
    let names: Vec<&str> = names.iter().map(|name| str::from_utf8(name).unwrap_or("")).collect();
    let (["n", "k", fields @ ..] | ["source", "target", fields @ ..]) = &names[..] else {
        return None;
    };
    fields.first()?;
    fields.iter().map(|name| Field::named(name)).collect()
}

/// Deals pairs out, each to the part that is furthest behind its share. Pairs that come sorted by
/// distance therefore leave every part as balanced as the whole.
pub(super) struct Dealer<'a> {
    split: &'a Split,
    parts: Vec<Vec<Pair>>,
    dealt: usize,
}

impl<'a> Dealer<'a> {
    pub fn new(split: &'a Split) -> Self {
        Self { split, parts: vec![Vec::new(); split.0.len()], dealt: 0 }
    }

    /// Deals all `pairs`. Those that must stay together, such as a source's, go as one *hand*.
    pub fn deal_by(&mut self, by: SplitBy, mut pairs: Vec<Pair>, random: &mut Random) {
        if by == SplitBy::Pair {
            for pair in pairs {
                self.deal(&[pair]);
            }
            return;
        }
        let key = |&(n, k): &Pair| if by == SplitBy::Source { (n, k) } else { (k, n) };
        pairs.sort_unstable_by_key(key);
        let mut hands: Vec<&[Pair]> = pairs.chunk_by(|a, b| key(a).0 == key(b).0).collect();
        random.shuffle(&mut hands);
        for hand in hands {
            self.deal(hand);
        }
    }

    /// Gives the whole `hand` to one part, and returns that part.
    pub fn deal(&mut self, hand: &[Pair]) -> usize {
        let dealt = (self.dealt + hand.len()) as f64;
        let behind = |part: usize| self.split.0[part].1 * dealt - self.parts[part].len() as f64;
        let furthest = (0..self.parts.len()).max_by(|&a, &b| behind(a).total_cmp(&behind(b)));
        let part = furthest.unwrap_or(0);
        self.give(part, hand);
        part
    }

    pub fn give(&mut self, part: usize, hand: &[Pair]) {
        self.dealt += hand.len();
        self.parts[part].extend_from_slice(hand);
    }

    /// The pairs of each part. Fails if a part has none.
    pub fn finish(self) -> Result<Vec<Vec<Pair>>> {
        match self.parts.iter().position(Vec::is_empty) {
            Some(part) => Err(Error::EmptyPart { name: self.split.0[part].0.clone() }),
            None => Ok(self.parts),
        }
    }
}
