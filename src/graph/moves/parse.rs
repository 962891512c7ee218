//! Reads moves as people type them.

use std::str::FromStr;

use super::{Move, Moves};
use crate::error::Error;

const FORMS: &str = "expected x+A, x-A, x*A, x*A+B, x*A-B or x/A, with an optional whole :COST, \
 and commas between moves";

impl FromStr for Moves {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut moves = Vec::new();
        for (index, text) in list.split([',', ';']).enumerate() {
            let bad = |reason: &str| Error::BadMove {
                number: index + 1,
                text: text.trim().to_owned(),
                reason: reason.to_owned(),
            };
            let spelled = normalize(text).ok_or_else(|| bad("separate moves with commas"))?;
            for form in both_signs(&spelled) {
                let parsed = parse_move(&form).ok_or_else(|| bad(FORMS))?;
                if let Some(reason) = parsed.reason_to_refuse(&moves) {
                    return Err(bad(reason));
                }
                moves.push(parsed);
            }
        }
        Ok(Self(moves))
    }
}

/// Rewrites one move with a single spelling for each symbol, and without spaces.
///
/// Returns `None` where dropping a space would join two numbers or two moves. For example, `*2 +1`
/// is more likely two moves than `x*2+1`.
fn normalize(text: &str) -> Option<String> {
    let mut spelled = String::new();
    for word in text.split_whitespace() {
        let word: String = word.chars().map(plain_symbol).collect();
        let after_number = spelled.ends_with(|c: char| c.is_ascii_digit());
        let names_x = spelled.contains('x') || word.starts_with(['x', '*', ':']);
        if after_number && (word.starts_with(|c: char| c.is_ascii_digit()) || !names_x) {
            return None;
        }
        spelled += &word;
    }
    Some(spelled)
}

/// The ASCII spelling of a symbol that people may type in a move.
pub(super) fn plain_symbol(symbol: char) -> char {
    match symbol {
        'X' => 'x',
        '×' | '·' | '⋅' => '*',
        '÷' => '/',
        '−' | '–' => '-',
        other => other,
    }
}

/// Expands `x±1` into `x-1` and `x+1`. Any other move stays as it is.
fn both_signs(text: &str) -> Vec<String> {
    match text.split_once('±') {
        Some((before, after)) => vec![format!("{before}-{after}"), format!("{before}+{after}")],
        None => vec![text.to_owned()],
    }
}

/// Parses one move that has plain symbols and no spaces, such as `x*2+1:3`, `2x` or `+1`.
pub(super) fn parse_move(text: &str) -> Option<Move> {
    let (formula, cost) = text.split_once(':').unwrap_or((text, "1"));
    let (term, offset) = match formula.find(['+', '-']) {
        Some(sign) => {
            let size = i32::try_from(number(&formula[sign + 1..])?).unwrap_or(i32::MAX);
            (&formula[..sign], if formula[sign..].starts_with('-') { -size } else { size })
        }
        None if formula.is_empty() => return None,
        None => (formula, 0),
    };
    let scaling = term.strip_prefix('x').unwrap_or(term);
    let (factor, divisor) = if scaling.is_empty() {
        (1, 1)
    } else if let Some(factor) = scaling.strip_prefix('*') {
        (number(factor)?, 1)
    } else if let Some(divisor) = scaling.strip_prefix('/') {
        (1, number(divisor)?)
    } else {
        (number(term.strip_suffix("*x").or(term.strip_suffix('x'))?)?, 1)
    };
    Some(Move { factor, offset, divisor, cost: number(cost)? })
}

/// Parses digits. A huge number saturates, so that it is refused for its size and not for its form.
fn number(digits: &str) -> Option<u32> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}
