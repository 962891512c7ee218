//! Tells the source's column and the target's by their headings.
//!
//! A heading may be a known name as a whole, like `source`, or hold one as a word, like
//! `FromNodeId`.

/// The usual headings of the source and the target, in the pairs that go together.
const KNOWN_PAIRS: [[&str; 2]; 8] = [
    ["n", "k"],
    ["u", "v"],
    ["source", "target"],
    ["src", "dst"],
    ["from", "to"],
    ["start", "end"],
    ["start", "goal"],
    ["origin", "destination"],
];

/// Words that say only that a column holds nodes.
const GENERIC_WORDS: [&str; 10] =
    ["id", "idx", "index", "key", "label", "name", "node", "pos", "position", "vertex"];

/// What a heading may stand for. Bit `i` of the first byte is set if it matches the source in
/// `KNOWN_PAIRS[i]`, and the second byte says the same for the target.
type Roles = [u8; 2];
/// The bit of the pair `n`, `k`.
const N_AND_K: u8 = 0b01;
/// The bits of the two pairs of single letters.
const LETTERS: u8 = 0b11;
const ALL_PAIRS: u8 = !0;

/// The roles of one whole word, in any case.
#[inline]
fn roles_of(word: &[u8]) -> Roles {
    let is_it =
        |pair: usize, role: usize| word.eq_ignore_ascii_case(KNOWN_PAIRS[pair][role].as_bytes());
    [0, 1].map(|role| (0..KNOWN_PAIRS.len()).map(|pair| u8::from(is_it(pair, role)) << pair).sum())
}

/// Whether all of `name` is a known one, such as `source`.
#[inline]
pub(super) fn is_known(name: &[u8]) -> bool {
    roles_of(name) != [0; 2]
}

fn is_generic(word: &[u8]) -> bool {
    GENERIC_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
}

/// Whether `name` can only head a column, as `id` and `FromNodeId` do.
pub(super) fn is_plain_heading(name: &[u8]) -> bool {
    is_generic(name) || roles_in(name) != [0; 2] && !says_more(name)
}

/// Whether `text` has known words for both the source and the target.
pub(super) fn has_both(text: &[u8]) -> bool {
    !roles_in(text).contains(&0)
}

/// The words of `text`, which end at a sign, a digit or a new capital. `fromNode_id2` has `from`,
/// `Node` and `id`.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let joins = |a: &u8, b: &u8| a.is_ascii_uppercase() || !b.is_ascii_uppercase();
    text.split(move |byte| !is_letter(byte)).flat_map(move |run| run.chunk_by(joins))
}

/// Whether `name` has a digit, or more than one word that is not generic. `West End` and `start2`
/// do, and so may be nodes. `source_id` does not.
pub(super) fn says_more(name: &[u8]) -> bool {
    name.iter().any(u8::is_ascii_digit) || words(name).filter(|word| !is_generic(word)).count() > 1
}

/// The roles of all the words in `text`, as in `startPos`, `target_pos` and `sources`.
pub(super) fn roles_in(text: &[u8]) -> Roles {
    words(text).fold([0; 2], |found, word| {
        let roles = match word {
            [singular @ .., b's' | b'S'] if singular.len() > 2 => roles_of(singular),
            _ => roles_of(word),
        };
        [found[0] | roles[0], found[1] | roles[1]]
    })
}

/// The indices of the source and the target, if the headings `names` leave no doubt.
///
/// Whole names are tried before words within longer names, so `source,target,start_time` gives the
/// first two columns. Two equally good columns for one end give `None`.
pub(super) fn known(names: &[&[u8]]) -> Option<[usize; 2]> {
    let whole: Vec<Roles> = names.iter().map(|name| roles_of(name)).collect();
    // A heading with words for both ends, such as `from_to`, stands for neither.
    let in_words: Vec<Roles> = names
        .iter()
        .map(|name| roles_in(name))
        .map(|roles| if roles.contains(&0) { roles } else { [0; 2] })
        .collect();
    // A letter within a name is weak evidence: `n_tries` beside `target` is no source.
    let without_inner_letters: Vec<Roles> = std::iter::zip(&whole, &in_words)
        .map(|(whole, words)| [0, 1].map(|role| whole[role] | (words[role] & !LETTERS)))
        .collect();

    // Each attempt has the roles of all columns, and the known pairs that count. The first attempt
    // that finds both a source and a target decides.
    let attempts = [
        (&whole, N_AND_K),
        (&whole, ALL_PAIRS),
        (&without_inner_letters, ALL_PAIRS),
        (&in_words, N_AND_K),
    ];
    let (roles, pairs) = attempts.into_iter().find(|(roles, pairs)| {
        (0..2).all(|role| roles.iter().any(|column| column[role] & pairs != 0))
    })?;

    // A complete pair beats a stray name: in `from,to,source` the source is `from`.
    let pairs_with = |role: usize| roles.iter().fold(0, |all, column| all | column[role]) & pairs;
    let complete_pairs = pairs_with(0) & pairs_with(1);
    let pairs = if complete_pairs != 0 { complete_pairs } else { pairs };
    let only_column = |role: usize| {
        let mut columns = (0..names.len()).filter(|&column| roles[column][role] & pairs != 0);
        columns.next().filter(|_| columns.next().is_none())
    };
    Some([only_column(0)?, only_column(1)?])
}

/// The two columns to suggest in a message, where [`known`] finds none. They are `from_id` and
/// `to_id` beside `from_lat` and `to_lat`, or `node1` and `node2` beside `id`.
pub(super) fn likely(names: &[&[u8]]) -> Option<[usize; 2]> {
    let first_pair = |may_hold_nodes: fn(&[u8]) -> bool| {
        (0..KNOWN_PAIRS.len()).find_map(|pair| {
            let first = |role: usize| {
                let has_role = |name: &[u8]| roles_in(name)[role] & 1 << pair != 0;
                names.iter().position(|name| has_role(name) && may_hold_nodes(name))
            };
            Some([first(0)?, first(1)?]).filter(|[source, target]| source != target)
        })
    };
    let in_order = || names.windows(2).position(|two| give_order(two[0], two[1]));
    first_pair(is_plain_heading)
        .or_else(|| first_pair(|name| words(name).any(is_generic)))
        .or_else(|| in_order().map(|first| [first, first + 1]))
}

/// Whether two names say only which comes first, as `a,b`, `V1,V2` and `column0,column1` do.
pub(super) fn give_order(first: &[u8], second: &[u8]) -> bool {
    let [first, second] = [first, second].map(<[u8]>::to_ascii_lowercase);
    let pairs = [["a", "b"], ["x", "y"], ["i", "j"], ["first", "second"], ["0", "1"], ["1", "2"]];
    pairs.iter().any(|[own, next]| {
        let stem = first.strip_suffix(own.as_bytes());
        // The ending must stand apart from the stem: `node_a` and `V1` do, `data` and `V11` do not.
        let stands_out = |stem: &[u8]| {
            let is_numbered = own.starts_with(char::is_numeric);
            !stem.last().is_some_and(|last| last.is_ascii_digit() || !is_numbered && *last >= b'a')
        };
        stem.is_some_and(stands_out) && stem == second.strip_suffix(next.as_bytes())
    })
}

/// Whether a column has no name, or one that pandas or Dask gives to an index without a name.
pub(super) fn is_index(name: &[u8]) -> bool {
    matches!(name, b"" | b"__null_dask_index__")
        || name.starts_with(b"Unnamed: ")
        || name.starts_with(b"__index_level_")
}
