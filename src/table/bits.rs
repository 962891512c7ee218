//! Fields of up to 64 bits, packed from the lowest bit of the first byte up.

use crate::support::slices::bytes_at;

/// The fewest bits that hold `value`.
pub(crate) fn width_of(value: u64) -> u8 {
    (u64::BITS - value.leading_zeros()) as u8
}

/// The widest field that [`read_narrow`] can read. It loads 64 bits from a byte boundary, and up to
/// 7 of them lie before the field.
pub(crate) const NARROW: u32 = 57;

/// At least [`NARROW`] bits from `bit` on. Bits past the end of `bytes` are 0.
#[inline]
pub(crate) fn read_narrow(bytes: &[u8], bit: u64) -> u64 {
    u64::from_le_bytes(bytes_at(bytes, (bit / 8) as usize)) >> (bit % 8)
}

/// The field of `width` bits at `bit`.
#[inline(always)]
pub(crate) fn read(bytes: &[u8], bit: u64, width: u8) -> u64 {
    if u32::from(width) <= NARROW {
        return low_bits(read_narrow(bytes, bit), width.into());
    }
    let low = u64::from(width.min(32));
    let high = u64::from(width) - low;
    low_bits(read_narrow(bytes, bit), low as u32)
        | low_bits(read_narrow(bytes, bit.wrapping_add(low)), high as u32) << low
}

/// The lowest `width` bits of `value`, for a width below 64.
#[inline]
pub(crate) fn low_bits(value: u64, width: u32) -> u64 {
    value & ((1 << width) - 1)
}

/// Appends fields to a vector of bytes.
pub(crate) struct BitWriter<'a> {
    bytes: &'a mut Vec<u8>,
    /// The bits that do not yet fill a word, and so are not in `bytes`.
    pending: u64,
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        Self { bytes, pending: 0, pending_bits: 0 }
    }

    /// Appends `value`, which fits in `width` bits.
    #[inline]
    pub fn push(&mut self, value: u64, width: u8) {
        self.pending |= value << self.pending_bits;
        let bits = self.pending_bits + u32::from(width);
        if bits >= 64 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes());
            self.pending = value.unbounded_shr(64 - self.pending_bits);
        }
        self.pending_bits = bits % 64;
    }

    /// Pads the last byte with zeros.
    pub fn finish(self) {
        self.bytes.extend_from_slice(
            &self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize],
        );
    }
}
