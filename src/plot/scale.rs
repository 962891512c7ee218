//! Spreads a range of whole numbers along an axis or a colour bar.

/// Each value from `low` to `high` owns a stretch of the axis, from itself to the next value.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    low: u64,
    high: u64,
    is_log: bool,
}

impl Scale {
    pub fn new(low: u64, high: u64, is_log: bool) -> Self {
        Self { low, high, is_log }
    }

    /// Adding 1 gives 0 a place on a logarithmic axis.
    fn warp(self, value: f64) -> f64 {
        if self.is_log { value.ln_1p() } else { value }
    }

    fn span(self) -> (f64, f64) {
        let start = self.warp(self.low as f64);
        (start, (self.warp(self.high as f64 + 1.0) - start).max(f64::MIN_POSITIVE))
    }

    /// How far along the middle of `value` lies, from 0 to 1.
    pub fn share(self, value: u64) -> f64 {
        let (start, len) = self.span();
        ((self.warp(value as f64) + self.warp(value as f64 + 1.0)) / 2.0 - start) / len
    }

    /// The value at the centre of one of `pixels` pixels.
    pub fn value_at(self, pixel: u32, pixels: u32) -> u64 {
        let (start, len) = self.span();
        let warped = start + len * (f64::from(pixel) + 0.5) / f64::from(pixels);
        ((if self.is_log { warped.exp_m1() } else { warped }) as u64).clamp(self.low, self.high)
    }

    /// Round values to label.
    pub fn ticks(self) -> Vec<u64> {
        let powers = || (0..20).map(|power| 10u64.pow(power));
        let round =
            || powers().flat_map(|power| [1, 2, 5].map(|digit| power.saturating_mul(digit)));
        let within = |value: &u64| (self.low..=self.high).contains(value);
        if self.is_log && self.high / 10 > self.low {
            let fine: Vec<u64> = [0].into_iter().chain(round()).filter(within).collect();
            let coarse = [0].into_iter().chain(powers()).filter(within).collect();
            return if fine.len() <= 11 { fine } else { coarse };
        }
        let step = round().find(|step| (self.high - self.low) / step < 8).unwrap_or(1);
        (self.low.div_ceil(step)..=self.high / step).map(|multiple| multiple * step).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_points_at_the_pixels_of_its_value() {
        for scale in [Scale::new(0, 63, false), Scale::new(0, 50, true), Scale::new(7, 7, true)] {
            for tick in scale.ticks() {
                assert_eq!(scale.value_at((scale.share(tick) * 1000.0) as u32, 1000), tick);
            }
        }
        assert_eq!(Scale::new(0, 100_000, true).ticks(), [0, 1, 10, 100, 1000, 10_000, 100_000]);
    }
}
