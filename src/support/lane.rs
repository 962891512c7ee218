//! The integers that a SIMD lane can hold. A *lane* is one element of a vector register.

use fearless_simd::prelude::*;

pub(crate) trait Lane:
    SimdIntElement + bytemuck::Pod + Ord + Into<u64> + TryFrom<u64> + Send + 'static
{
    /// All bits set. It stands for a node that is not reached, or for a number that does not fit.
    const FULL: Self;
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    #[inline(always)]
    fn saturating_from(value: u64) -> Self {
        Self::try_from(value).unwrap_or(Self::FULL)
    }
}

macro_rules! lane {
    ($($integer:ty => $vector:ident),*) => {$(
        impl Lane for $integer {
            const FULL: Self = Self::MAX;
            type Vector<S: Simd> = S::$vector;
        }
    )*};
}
lane!(u8 => u8s, u16 => u16s, u32 => u32s, u64 => u64s);

/// The indexes of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        index
    })
}
