//! What would let a failed job through. The library names settings, and each front end spells them.

use std::fmt;
use std::path::PathBuf;

/// A setting that a [`Remedy`] refers to, by the name of its field, such as `size_limit`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// The setting itself, with no value in mind.
    Named(&'static str),
    /// A switch, turned on.
    On(&'static str),
    /// A switch, turned off.
    Off(&'static str),
    /// The setting with this value.
    To(&'static str, String),
    /// Another job, such as `build`.
    Job(&'static str),
    /// The job that builds this part of the table in this folder.
    Part(u32, PathBuf),
}

impl Setting {
    pub(crate) fn to(name: &'static str, value: impl fmt::Display) -> Self {
        Self::To(name, value.to_string())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) | Self::Job(name) => write!(f, "`{name}`"),
            Self::On(name) => write!(f, "`{name}: true`"),
            Self::Off(name) => write!(f, "`{name}: false`"),
            Self::To(name, value) => write!(f, "`{name}: {value}`"),
            Self::Part(part, folder) => write!(f, "`part: {part}` in {}", folder.display()),
        }
    }
}

/// Advice that refers to [`Setting`]s. It displays them as Rust fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    /// Has a `{}` for each setting.
    sentence: String,
    settings: Vec<Setting>,
}

impl Remedy {
    pub(crate) fn new(sentence: impl Into<String>, settings: impl Into<Vec<Setting>>) -> Self {
        let (sentence, settings) = (sentence.into(), settings.into());
        debug_assert_eq!(sentence.matches("{}").count(), settings.len(), "{sentence}");
        Self { sentence, settings }
    }

    /// This advice, and then `next`.
    pub(crate) fn and(self, next: Self) -> Self {
        Self::new(
            [self.sentence, next.sentence].join("; "),
            [self.settings, next.settings].concat(),
        )
    }

    /// The same where the disk or the memory is the limit, which no setting raises.
    pub(crate) fn for_lack_of_room(mut self) -> Self {
        self.settings.retain(|setting| *setting != Setting::Named("size_limit"));
        Self::new(self.sentence.replace("raise {}", "make room"), self.settings)
    }

    /// The settings to change, with the values that would do.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The advice, with each setting as `spell` writes it.
    pub fn worded(&self, spell: impl Fn(&Setting) -> String) -> String {
        let mut spelled = self.settings.iter().map(spell);
        let pieces = self.sentence.split("{}");
        pieces.map(|piece| piece.to_owned() + &spelled.next().unwrap_or_default()).collect()
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Setting::to_string))
    }
}
