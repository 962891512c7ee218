//! Which vector instructions a build uses.

use std::fmt;

use fearless_simd::Level;

use crate::error::{Error, Result};
use crate::support::choice::Choice;

/// A set of vector instructions. All levels give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLevel {
    /// 512-bit vectors on x86-64, from Ice Lake and Zen 4 on.
    Avx512,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 128-bit vectors on x86-64.
    Sse4_2,
    /// 128-bit vectors on 64-bit Arm.
    Neon,
    /// Portable code, for any processor.
    Scalar,
}

impl Choice for SimdLevel {
    const ALL: &[(&str, Self)] = &[
        ("avx512", Self::Avx512),
        ("avx2", Self::Avx2),
        ("sse4.2", Self::Sse4_2),
        ("neon", Self::Neon),
        ("scalar", Self::Scalar),
    ];
}

impl SimdLevel {
    /// The levels that this processor has, best first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().map(|&(_, level)| level).filter(|level| level.token().is_some())
    }

    /// The best level that this processor has.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Scalar)
    }

    /// The level that was asked for, or else the best.
    pub(crate) fn choose(asked: Option<Self>) -> Result<Self> {
        match asked {
            Some(level) if level.token().is_none() => Err(Error::invalid(format!(
                "this processor lacks {level}; its best SIMD level is {}",
                Self::best()
            ))),
            _ => Ok(asked.unwrap_or_else(Self::best)),
        }
    }

    /// The level as `fearless_simd` dispatches on it. One that the processor lacks becomes portable
    /// code.
    pub(crate) fn level(self) -> Level {
        self.token().unwrap_or(Level::fallback())
    }

    /// The token with which `fearless_simd` proves that the processor has this level, if it does.
    fn token(self) -> Option<Level> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Self::Sse4_2 => Level::new().as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => Level::new().as_neon().map(Level::Neon),
            Self::Scalar => Some(Level::fallback()),
            _ => None,
        }
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx512 => "AVX-512",
            Self::Avx2 => "AVX2",
            Self::Sse4_2 => "SSE4.2",
            Self::Neon => "NEON",
            Self::Scalar => "scalar",
        })
    }
}
