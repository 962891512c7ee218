//! Tells the source's column and the target's by their names.

/// The known names, each source's with the target's that goes with it.
const KNOWN: [[&str; 2]; 8] = [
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
const GENERIC: [&str; 10] =
    ["id", "idx", "index", "key", "label", "name", "node", "pos", "position", "vertex"];

/// A bit for each of the [`KNOWN`] pairs, for the source and for the target.
type Roles = [u8; 2];
const N_AND_K: u8 = 0b01;
const LETTERS: u8 = 0b11;

#[inline]
fn roles_of(word: &[u8]) -> Roles {
    let is_it = |pair: usize, role: usize| word.eq_ignore_ascii_case(KNOWN[pair][role].as_bytes());
    [0, 1].map(|role| (0..KNOWN.len()).map(|pair| u8::from(is_it(pair, role)) << pair).sum())
}

/// Whether all of `name` is a known one, such as `source`.
#[inline]
pub(super) fn is_known(name: &[u8]) -> bool {
    roles_of(name) != [0; 2]
}

fn is_generic(word: &[u8]) -> bool {
    GENERIC.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
}

/// Whether `name` can only head a column, as `id` and `FromNodeId` do.
pub(super) fn is_plain_heading(name: &[u8]) -> bool {
    is_generic(name) || roles_in(name) != [0; 2] && !says_more(name)
}

/// Whether `text` has known words for both the source and the target.
pub(super) fn has_both(text: &[u8]) -> bool {
    !roles_in(text).contains(&0)
}

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let joins = |a: &u8, b: &u8| a.is_ascii_uppercase() || !b.is_ascii_uppercase();
    text.split(move |byte| !is_letter(byte)).flat_map(move |run| run.chunk_by(joins))
}

/// Whether a name with a known word says more than `source_id` does, as a node's `West End` may.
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

/// The two columns that known names settle, or else known words in longer names.
pub(super) fn known(names: &[&[u8]]) -> Option<[usize; 2]> {
    let whole: Vec<Roles> = names.iter().map(|name| roles_of(name)).collect();
    let in_words: Vec<Roles> = names
        .iter()
        .map(|name| roles_in(name))
        .map(|roles| if roles.contains(&0) { roles } else { [0; 2] })
        .collect();
    // A letter in a longer name, as in `n_tries`, is too little to go with any word but its own.
    let telling = whole.iter().zip(&in_words);
    let telling: Vec<Roles> =
        telling.map(|(whole, words)| [0, 1].map(|i| whole[i] | words[i] & !LETTERS)).collect();
    let tries = [(&whole, N_AND_K), (&whole, !0), (&telling, !0), (&in_words, N_AND_K)];
    let (roles, pairs) = tries.into_iter().find(|(roles, pairs)| {
        (0..2).all(|role| roles.iter().any(|roles| roles[role] & pairs != 0))
    })?;
    // Where names that go together stand beside a stray one, they count and it does not.
    let all = |role: usize| roles.iter().fold(0, |all, roles| all | roles[role]) & pairs;
    let pairs = Some(all(0) & all(1)).filter(|&whole_pairs| whole_pairs != 0).unwrap_or(pairs);
    let only = |role: usize| {
        let mut columns = (0..names.len()).filter(|&column| roles[column][role] & pairs != 0);
        columns.next().filter(|_| columns.next().is_none())
    };
    Some([only(0)?, only(1)?])
}

/// The two columns to advise where [`known`] settles none: `from_id` and `to_id` beside `from_lat`
/// and `to_lat`, or `node1` and `node2` beside `id`.
pub(super) fn likely(names: &[&[u8]]) -> Option<[usize; 2]> {
    let first_pair = |may_hold_nodes: fn(&[u8]) -> bool| {
        (0..KNOWN.len()).find_map(|pair| {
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
