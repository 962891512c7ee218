//! Settles the decimal mark of a file's numbers: `1,250` is 1.25 in a file that also has `0,5`.

use super::{DecimalMark, Dialect, Fault, Spelling};
use crate::error::Setting::{self, Named};

/// What the numbers so far say about the decimal mark. Each array has an entry for the point, and
/// one for the comma. `T` is what a message needs to know of an ambiguous number.
#[derive(Debug)]
pub(crate) struct MarkEvidence<T = ()> {
    /// The place of the first number that proves the mark, as `0,5` does.
    first_shown: [Option<u64>; 2],
    /// The first number in which the mark may also stand for thousands, as in `1,250`.
    first_ambiguous: [Option<(u64, T)>; 2],
    /// Whether decimal commas are likely, as between semicolons. `1.250` is then ambiguous too.
    pub may_have_commas: bool,
}

impl<T> Default for MarkEvidence<T> {
    fn default() -> Self {
        Self { first_shown: [None; 2], first_ambiguous: [None, None], may_have_commas: false }
    }
}

impl<T: Copy> MarkEvidence<T> {
    /// Takes in a `number` with this `spelling`, from this `place`.
    #[inline]
    pub fn note(&mut self, spelling: Spelling, place: u64, number: T) {
        match spelling {
            Spelling::Plain => {}
            Spelling::Shows(mark) => _ = self.first_shown[mark as usize].get_or_insert(place),
            Spelling::Doubtful(mark) => {
                _ = self.first_ambiguous[mark as usize].get_or_insert((place, number))
            }
        }
    }

    /// Takes in the evidence from later rows.
    pub fn append(&mut self, later: &Self) {
        for mark in 0..2 {
            self.first_shown[mark] = self.first_shown[mark].or(later.first_shown[mark]);
            self.first_ambiguous[mark] = self.first_ambiguous[mark].or(later.first_ambiguous[mark]);
        }
    }

    /// Lets each of two columns of one input go by the marks that the other has shown.
    pub fn share(&mut self, other: &mut Self) {
        for (own, others) in self.first_shown.iter_mut().zip(&mut other.first_shown) {
            *own = own.or(*others);
            *others = *own;
        }
        other.may_have_commas = self.may_have_commas;
    }

    /// Fails, with a number's place, unless all numbers agree on one mark. `noun` says what a number
    /// is, and `doubt` words the two readings of an ambiguous one.
    pub fn check(&self, noun: &str, doubt: impl Fn(T) -> String) -> Result<(), (u64, Fault)> {
        if let [Some(point), Some(comma)] = self.first_shown {
            let reason = format!("this {noun} has another decimal mark than an earlier one");
            let advice = "use one, and name it with {}";
            return Err((
                point.max(comma),
                Fault::advised(reason, advice, [Named("decimal_mark")]),
            ));
        }
        let is_shown = |mark: DecimalMark| self.first_shown[mark as usize].is_some();
        for mark in [DecimalMark::Point, DecimalMark::Comma] {
            // Without any evidence, a point is taken as the decimal mark, but a comma is not.
            let is_usual =
                mark == DecimalMark::Point && !self.may_have_commas && !is_shown(mark.other());
            if let Some((place, number)) = self.first_ambiguous[mark as usize]
                && !is_shown(mark)
                && !is_usual
            {
                let marks = [".", ","].map(|mark| Setting::to("decimal_mark", mark));
                let advice = "say which mark is the decimal one, with {} or {}";
                return Err((place, Fault::advised(doubt(number), advice, marks)));
            }
        }
        Ok(())
    }
}

impl MarkEvidence {
    /// [`Self::check`] for the numbers of a file with this `dialect`.
    pub fn check_in(mut self, dialect: &Dialect, noun: &str) -> crate::error::Result<()> {
        self.may_have_commas = dialect.suggests_decimal_commas();
        let doubt = |()| format!("the separator in this {noun} may mark thousands or decimals");
        self.check(noun, doubt).map_err(|(line, fault)| dialect.error(line, fault))
    }
}
