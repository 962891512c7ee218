//! A number of routes that cannot overflow. A grid of 600 by 600 has 10^359 ways between its
//! corners, and the largest `f64` is about 10^308.

/// 2^256, which is the base of [`Ways::scale`].
const STEP: f64 = f64::from_bits((1023 + 256) << 52);

/// The number `value` * `STEP`^`scale`. The scale is nearly always 0.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(super) struct Ways {
    /// From 1 up to `STEP`.
    value: f64,
    scale: i32,
}

impl Ways {
    pub const ONE: Self = Self { value: 1.0, scale: 0 };

    #[inline(always)]
    fn new(value: f64, scale: i32) -> Self {
        if value <= STEP { Self { value, scale } } else { Self::rescaled(value, scale) }
    }

    #[cold]
    fn rescaled(value: f64, scale: i32) -> Self {
        Self { value: value / STEP, scale: scale + 1 }
    }

    /// The number in units of `STEP`^`scale`.
    #[inline(always)]
    fn at_scale(self, scale: i32) -> f64 {
        if self.scale == scale { self.value } else { self.value * STEP.powi(self.scale - scale) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self::new(self.at_scale(scale) + other.at_scale(scale), scale)
    }

    pub fn times(self, other: Self) -> Self {
        Self::new(self.value * other.value, self.scale + other.scale)
    }

    /// What part of `whole` these ways are.
    #[inline(always)]
    pub fn share_of(self, whole: Self) -> f64 {
        self.at_scale(whole.scale) / whole.value
    }

    /// The number as a float, which may be infinite.
    pub fn to_float(self) -> f64 {
        self.at_scale(0)
    }
}
