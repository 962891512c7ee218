//! The moves of a route: what they are called, and how people write them.

use super::parse::{parse_move, plain_symbol};
use super::{Move, Moves};

impl Move {
    /// Where the move leads from `position`, with no ceiling. Returns `None` if the move is illegal
    /// there, stays put or overflows.
    #[inline]
    pub fn landing(self, position: u128) -> Option<u128> {
        let scaled =
            position.checked_mul(self.factor.into())?.checked_add_signed(self.offset.into())?;
        let landing = match u128::from(self.divisor) {
            1 => scaled,
            divisor => scaled.is_multiple_of(divisor).then(|| scaled / divisor)?,
        };
        (landing != position).then_some(landing)
    }
}

impl Moves {
    /// Each move as a route spells it, which is without its cost.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|&one| Move { cost: 1, ..one }.to_string()).collect()
    }

    /// The index and the cost of each move that leads from one position to the other.
    #[inline]
    pub(crate) fn between(&self, from: u128, to: u128) -> impl Iterator<Item = (u8, u64)> {
        let leading = (0..).zip(&self.0).filter(move |(_, one)| one.landing(from) == Some(to));
        leading.map(|(index, one)| (index, one.cost.into()))
    }

    /// The index of the move that each step of a fastest route takes. Where several moves make a
    /// step, the cheapest is taken, and of equally cheap moves the first.
    pub(crate) fn along(&self, route: &[impl Copy + Into<u128>]) -> impl Iterator<Item = u8> {
        route.windows(2).filter_map(|step| {
            let moves = self.between(step[0].into(), step[1].into());
            moves.min_by_key(|&(_, cost)| cost).map(|(index, _)| index)
        })
    }

    /// Reads the moves in `text`, which has only spaces between them, and appends them to `found`.
    /// A move that is not in this set is appended as `None`.
    ///
    /// `is_item` says that `text` is one item of a list, between commas or the like. `spelled` is
    /// scratch space. Returns `None` if `text` holds anything other than moves.
    pub(crate) fn read(
        &self,
        text: &str,
        is_item: bool,
        spelled: &mut String,
        found: &mut Vec<Option<Move>>,
    ) -> Option<()> {
        // `2x +1` may be one move or two. It is read as one in an item of a list, or if this set
        // has a move that both multiplies and adds.
        let expects_sums = is_item || self.0.iter().any(|one| one.factor > 1 && one.offset != 0);
        let mut words = text.split_whitespace().peekable();
        while words.peek().is_some() {
            spelled.clear();
            while let Some(word) = words.next_if(|word| continues_move(spelled, word, expects_sums))
            {
                spelled.extend(word.chars().map(plain_symbol));
            }
            let (written, has_cost) = (parse_move(spelled)?, spelled.contains(':'));
            found.push(self.0.iter().copied().find(|one| {
                *one == Move { cost: if has_cost { written.cost } else { one.cost }, ..written }
            }));
        }
        Some(())
    }
}

/// Whether `word` is the next part of the move that starts as `spelled`, and not the start of
/// another move.
#[inline]
fn continues_move(spelled: &str, word: &str, expects_sums: bool) -> bool {
    let mut symbols = word.chars().map(plain_symbol);
    match (spelled.as_bytes(), symbols.next()) {
        // The move is still incomplete, or its cost follows.
        ([] | [b'x'] | [.., b'+' | b'-' | b'*' | b'/' | b':'], _) | (_, Some(':')) => true,
        // A bare number is a factor, as in `2 x`.
        (digits, Some('x' | '*')) => digits.iter().all(u8::is_ascii_digit),
        // A sum may follow a product. A lone sign, as in `2x + 1`, always does.
        (_, Some('+' | '-')) => {
            let is_product = spelled.contains('x') && !spelled.contains(['+', '-', '/', ':']);
            is_product && (expects_sums || symbols.next().is_none())
        }
        _ => false,
    }
}
