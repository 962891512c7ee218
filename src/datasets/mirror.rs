//! Makes (N, K) and (K, N) one pair, where every arc goes both ways at one cost.
//!
//! A seeded coin picks one of the two to stand for both. The other is its mirror image, which a
//! draw throws away, so every pair is as likely as any other and may face either way.

use super::Pair;
use crate::error::Result;
use crate::graph::{Nodes, mix};
use crate::table::Window;

/// The margins that a draw tries in turn. To be left with N pairs once the images are gone, it draws
/// the margin times the square root of N as further spares. Even the first is seldom too small.
pub(super) const MARGINS: [u64; 3] = [8, 16, 32];

#[derive(Clone)]
pub(super) struct Mirror<'a> {
    /// The pairs that could be drawn both ways round. Its sources are its targets, sorted.
    pub square: Window<'a>,
    seed: u64,
}

impl<'a> Mirror<'a> {
    /// `None` where no pair of `window` is the image of another.
    pub fn of(window: &Window<'a>, seed: u64) -> Result<Option<Self>> {
        if !window.table.is_symmetric() {
            return Ok(None);
        }
        let (sources, targets) = (window.sources.sorted(), window.targets.sorted());
        let both = Nodes::from(Vec::from_iter(sources.iter().filter(|&it| targets.contains(it))));
        if both.len() < 2 {
            return Ok(None);
        }
        let square = Window::new(window.table, both.clone(), both)?.without_ways();
        Ok(Some(Self { square, seed }))
    }

    pub fn is_image(&self, (n, k): Pair) -> bool {
        let ends = u64::from(n.min(k)) << 32 | u64::from(n.max(k));
        let rises = [ends, 0, 0].into_iter().fold(mix(self.seed, 1), mix) >> 63 == 0;
        n != k && rises != (n < k) && self.has((n, k))
    }

    /// Whether the square has this pair.
    #[inline]
    pub fn has(&self, (n, k): Pair) -> bool {
        self.square.sources.contains(n) && self.square.sources.contains(k)
    }

    /// The images among the square's `pairs` at some distances. Only distance 0 has its diagonal.
    pub fn images(&self, pairs: u64, has_zero: bool) -> u64 {
        pairs.saturating_sub(if has_zero { self.square.sources.len() as u64 } else { 0 }) / 2
    }
}

/// How many pairs to draw for `needed` to be left without the `images`, which are at most half.
pub(super) fn with_spares(needed: u64, images: u64, margin: u64) -> u64 {
    needed + images.min(needed + margin * (needed.isqrt() + needed.min(1)))
}
