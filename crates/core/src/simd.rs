//! The instruction sets that kernels are dispatched to.

use fearless_simd::Level;

/// Every instruction set that this machine runs, for tests that compare them.
pub fn instruction_sets() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lower = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lower = [None];
    lower.into_iter().flatten().chain([Level::baseline(), best]).collect()
}
