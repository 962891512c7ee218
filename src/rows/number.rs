//! The one grammar of numbers, as spreadsheets and data tools spell them. No float is involved.

use crate::support::choice::Choice;
use crate::support::slices::bytes_at;

/// What stands between a number and its fraction. The other mark then groups digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Choice for DecimalMark {
    const ALL: &[(&str, Self)] = &[(".", Self::Point), (",", Self::Comma)];
}

impl DecimalMark {
    fn of(byte: u8) -> Option<Self> {
        [Self::Point, Self::Comma].into_iter().find(|&mark| b".,"[mark as usize] == byte)
    }

    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// What the spelling of a number says about the decimal mark of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Nothing: the number has no point or comma, or the mark was stated.
    Plain,
    /// This must be the decimal mark. Both `0,5` and `1.000.000` show that it is the comma.
    Shows(DecimalMark),
    /// This sign was read as the decimal mark, but it may mark thousands, as in `1,234`.
    Doubtful(DecimalMark),
}

/// The number `digits` * 10^`exponent`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    pub is_negative: bool,
    pub digits: u64,
    pub exponent: i32,
    pub spelling: Spelling,
    /// Whether the number is written with a fraction or an exponent.
    pub is_float: bool,
    /// Whether the number had too many digits for 64 bits, and a digit other than 0 was dropped.
    pub(super) is_cut: bool,
}

/// The value of `text`, if it is 1 to 19 digits and nothing else. Most cells are.
#[inline(always)]
pub(crate) fn digits(text: &[u8]) -> Option<u64> {
    // Four to eight digits are checked and converted within one word (SWAR, "SIMD within a
    // register"). Two overlapping loads fill the word, so no branch depends on each digit.
    if let len @ 4..=8 = text.len() {
        const ONES: u64 = u64::from_ne_bytes([1; 8]);
        let half = |start| u64::from(u32::from_le_bytes(bytes_at(text, start)));
        let word = half(0) | half(len - 4) << (8 * (len - 4));
        // XOR with `0` (0x30) turns a digit into 0..=9. Adding 0x76 sets the top bit of any byte
        // that is larger than 9.
        let values = (word ^ (ONES * 0x30)) << (64 - 8 * len);
        let are_digits = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80) == 0;
        return are_digits.then(|| value_of(word.to_le_bytes(), len).into());
    }
    let digit =
        |all: u64, byte: &u8| byte.is_ascii_digit().then(|| 10 * all + u64::from(byte - b'0'));
    (1..20).contains(&text.len()).then(|| text.iter().try_fold(0, digit))?
}

/// The value of the first `len` bytes, which are one to eight digits.
#[inline(always)]
pub(super) fn value_of(bytes: [u8; 8], len: usize) -> u32 {
    // Each multiplication joins neighbouring groups of digits: ones, then twos, then fours.
    let ones = (u64::from_le_bytes(bytes) & 0x0f0f_0f0f_0f0f_0f0f) << (64 - 8 * len);
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

impl Number {
    /// Reads a sign, digits that may be in groups, a fraction and an exponent, as in `-1,234.5e3`.
    /// It also reads `10^5`.
    ///
    /// Where no `mark` is stated, the last point or comma is the decimal mark. A sign that comes
    /// twice, as in `1.000.000`, groups digits instead.
    #[inline]
    pub fn read(text: &[u8], mark: Option<DecimalMark>) -> Option<Self> {
        Self::read_plain(text, mark).or_else(|| Self::read_any(text, mark))
    }

    /// The fast path for digits on both sides of a point, such as `12.5`. Most costs have that
    /// form.
    #[inline]
    fn read_plain(text: &[u8], mark: Option<DecimalMark>) -> Option<Self> {
        let point = text.iter().position(|&byte| byte == b'.').filter(|_| text.len() <= 20)?;
        let places = text.len() - point - 1;
        let digits =
            digits(&text[..point])? * 10u64.pow(places as u32) + digits(&text[point + 1..])?;
        let spelling = match mark {
            Some(DecimalMark::Comma) => return None,
            Some(DecimalMark::Point) => Spelling::Plain,
            None if is_grouped(text) => Spelling::Doubtful(DecimalMark::Point),
            None => Spelling::Shows(DecimalMark::Point),
        };
        let exponent = -(places as i32);
        Some(Self { is_negative: false, digits, exponent, spelling, is_float: true, is_cut: false })
    }

    /// The whole grammar of [`Self::read`].
    fn read_any(text: &[u8], mark: Option<DecimalMark>) -> Option<Self> {
        if !text.is_ascii() {
            let narrow: Option<Vec<u8>> = str::from_utf8(text).ok()?.chars().map(narrow).collect();
            return Self::read(&narrow?, mark);
        }
        let unsigned = if let [b'-' | b'+', rest @ ..] = text { rest } else { text };
        let (mantissa, power) = match unsigned.iter().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&unsigned[..at], Some(&unsigned[at + 1..])),
            None if unsigned.starts_with(b"10^") => (&b"1"[..], Some(&unsigned[3..])),
            None => (unsigned, None),
        };
        let last = mantissa.iter().rposition(|&byte| DecimalMark::of(byte).is_some());
        let last_mark = last.and_then(|at| DecimalMark::of(mantissa[at]));
        let point = last.filter(|&at| {
            !mantissa[..at].contains(&mantissa[at]) && (mark.is_none() || mark == last_mark)
        });
        let (whole, fraction) =
            point.map_or((mantissa, &[][..]), |at| (&mantissa[..at], &mantissa[at + 1..]));
        let is_stated = |&byte: &u8| mark.is_some() && DecimalMark::of(byte) == mark;
        let is_whole = is_digits(whole) || is_grouped(whole) && !whole.iter().any(is_stated);
        if !is_whole || !is_digits(fraction) || whole.len() + fraction.len() == 0 {
            return None;
        }
        let spelling = match (last_mark.filter(|_| mark.is_none()), point) {
            (None, _) => Spelling::Plain,
            (Some(groups), None) => Spelling::Shows(groups.other()),
            (Some(mark), _) if power.is_none() && is_grouped(mantissa) => Spelling::Doubtful(mark),
            (Some(mark), _) => Spelling::Shows(mark),
        };
        let is_float = point.is_some() || power.is_some();
        let power: i16 = power.map_or(Some(0), |it| str::from_utf8(it).ok()?.parse().ok())?;
        let (mut digits, mut dropped, mut is_cut) = (0u64, 0, false);
        for digit in mantissa.iter().filter(|byte| byte.is_ascii_digit()).map(|byte| byte - b'0') {
            match digits.checked_mul(10).and_then(|tens| tens.checked_add(digit.into())) {
                Some(more) if dropped == 0 => digits = more,
                _ => (dropped, is_cut) = (dropped + 1, is_cut || digit > 0),
            }
        }
        let exponent = i32::from(power) + dropped - fraction.len() as i32;
        let is_negative = text[0] == b'-' && digits > 0;
        Some(Self { is_negative, digits, exponent, spelling, is_float, is_cut })
    }

    /// The absolute value, if the number is whole. It saturates at `u64::MAX`.
    pub(super) fn magnitude(self) -> Option<u64> {
        let scale = 10u64.saturating_pow(self.exponent.unsigned_abs());
        match self.exponent {
            1.. if self.is_cut => Some(u64::MAX),
            _ if self.is_cut => None,
            0.. => Some(self.digits.saturating_mul(scale)),
            _ => self.digits.is_multiple_of(scale).then(|| self.digits / scale),
        }
    }

    /// The value if it is whole and not negative, or else what is wrong with it.
    pub(super) fn natural(self) -> Result<u64, &'static str> {
        let unsigned = (!self.is_negative).then_some(self).ok_or("is negative")?;
        unsigned.magnitude().ok_or("is not a whole number")
    }

    /// The value, if it is whole and fits.
    pub fn integer(self) -> Option<i64> {
        let magnitude = i128::from(self.magnitude()?);
        (if self.is_negative { -magnitude } else { magnitude }).try_into().ok()
    }

    /// Whether the number is a float of 2^53 or more, where one float stands for several integers.
    pub fn is_rounded(self) -> bool {
        self.is_float && self.magnitude().is_some_and(|it| it >= 1 << f64::MANTISSA_DIGITS)
    }
}

/// The ASCII that a character stands for in a number. East Asian keyboards type wide digits.
fn narrow(c: char) -> Option<u8> {
    match c {
        '０'..='９' => Some(b'0' + (c as u32 - '０' as u32) as u8),
        '．' => Some(b'.'),
        '−' => Some(b'-'),
        '’' | '\u{a0}' | '\u{202f}' => Some(b' '),
        _ => c.is_ascii().then_some(c as u8),
    }
}

fn is_digits(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

/// Whether `text` is digits in groups with one kind of separator: in threes as in `1,234,567`, or
/// in the Indian way as in `12,34,567`.
pub(crate) fn is_grouped(text: &[u8]) -> bool {
    let [b'1'..=b'9', .., separator @ (b',' | b'.' | b' ' | b'_' | b'\''), _, _, _] = *text else {
        return false;
    };
    let (front, last) = (&text[..text.len() - 4], &text[text.len() - 3..]);
    let is_regular = |len: usize| {
        let is_right = |(at, &byte): (usize, &u8)| {
            if at % (len + 1) == len { byte == separator } else { byte.is_ascii_digit() }
        };
        front.iter().rev().enumerate().all(is_right)
    };
    is_digits(last) && (is_regular(3) || is_regular(2))
}

/// Whether a cell is a number of any kind, though perhaps not a position.
pub(crate) fn is_number(cell: &[u8]) -> bool {
    Number::read(cell, None).is_some()
}

/// The value of a float as C's `%a` and graph-tool write it: `0x1.4p+1` is 2.5.
pub(crate) fn hexadecimal_float(text: &[u8]) -> Option<f64> {
    let (sign, unsigned) = text.strip_prefix(b"-").map_or((1.0, text), |rest| (-1.0, rest));
    let [b'0', b'x' | b'X', rest @ ..] = unsigned else { return None };
    let (mantissa, power) = str::from_utf8(rest).ok()?.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let significand = digits as f64 / 16f64.powi(fraction.len().try_into().ok()?);
    Some(sign * significand * 2f64.powi(power.parse().ok()?)).filter(|value| value.is_finite())
}

/// Whether a cell spells infinity, without a minus sign.
pub(crate) fn is_infinity(cell: &[u8]) -> bool {
    let word = cell.strip_prefix(b"+").unwrap_or(cell);
    ["inf", "infinity", "∞"].iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
}

/// The value of `true` or `false`, in any case.
pub(crate) fn boolean(cell: &[u8]) -> Option<bool> {
    let is_true = cell.eq_ignore_ascii_case(b"true");
    (is_true || cell.eq_ignore_ascii_case(b"false")).then_some(is_true)
}

/// Whether a cell is empty, or a usual word for a missing value. `\N` is the null of SQL dumps.
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    let words = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "-", "\\n"];
    words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}
