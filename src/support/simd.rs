//! The one point where code is compiled for each SIMD level, and the right copy is picked.

/// Runs `$work` with `$simd` bound to the token of `$level`.
///
/// This is `fearless_simd::dispatch` with fewer levels. That macro also compiles every kernel for
/// SSE2, where the portable code does as well.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $work:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(token) => dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(token) => dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse4_2(token) => dispatch!(@with token, $simd => $work),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon(token) => dispatch!(@with token, $simd => $work),
            _ => dispatch!(@with fearless_simd::Fallback::new(), $simd => $work),
        }
    };
    (@with $token:expr, $simd:pat => $work:expr) => {{
        let token = $token;
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || $work)
    }};
}

pub(crate) use dispatch;
