//! Splits the text of a route into its items.

/// What may stand between items. An arrow comes before the shorter ones that it holds.
pub(super) const ARROWS: [&str; 7] = ["-->", "->", "=>", "→", "⇒", "⟶", ">"];
pub(super) const COMMAS: [&str; 2] = [",", ";"];

/// The text without the brackets of an array or a tuple.
pub(super) fn unwrapped(text: &str) -> &str {
    let between = |open, close| text.trim().strip_prefix(open)?.strip_suffix(close);
    between('[', ']').or_else(|| between('(', ')')).unwrap_or(text).trim()
}

/// Whether the first item starts with a minus.
#[inline]
pub(super) fn is_signed(text: &str) -> bool {
    text.trim_start_matches([' ', '[', '(', '"', '\'']).starts_with(['-', '−'])
}

/// The arrow that `text` holds, if any.
#[inline]
pub(super) fn arrow(text: &str) -> Option<&'static str> {
    // Every arrow holds one of these bytes.
    memchr::memchr2(b'>', "→".as_bytes()[0], text.as_bytes())?;
    ARROWS.into_iter().find(|arrow| text.contains(arrow))
}

/// The items between `separator`s, without the spaces or the quotes around them.
pub(super) fn items<'a>(mut rest: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    let next = move || {
        rest = Some(rest.trim_start()).filter(|rest| !rest.is_empty())?;
        let item;
        (item, rest) =
            quoted(rest, separator).or_else(|| rest.split_once(separator)).unwrap_or((rest, ""));
        Some(item.trim())
    };
    std::iter::from_fn(next).filter(|item| !item.is_empty())
}

/// The quoted item that `text` starts with, and what follows it.
fn quoted<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let (item, after) = text[1..].split_once(quote)?;
    let rest = after.strip_prefix(separator).or(after.trim_start().strip_prefix(separator));
    Some((item, rest.or(after.is_empty().then_some(after))?))
}
