//! Chooses the CPU's vector instructions when the program runs, not when it is built.

use rten_simd::{Isa, SimdOp};

/// Runs `work` as compiled for the widest vector instructions that this CPU has (AVX-512, AVX2 or
/// Neon). That reaches only what is inlined into it, so mark it `#[inline(always)]`.
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;
        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Work(work).dispatch()
}
