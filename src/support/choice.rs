//! Settings that are chosen from a short list of names.

/// An enum whose values have names, which a front end can offer and read.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every value, with its name.
    const ALL: &[(&str, Self)];

    /// This value's name.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    /// The value that has this name.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }
}
