//! Large buffers: whether there is room for them, and huge pages behind them.

use crate::{Error, Result};

/// Refuses work that needs more `bytes` than the system will give. Call it before allocating a size
/// that a user chose, since a failed allocation aborts the process. `what` is a plural subject.
///
/// # Errors
/// A [`Limit`](crate::ErrorKind::Limit), if that much cannot be reserved now.
pub fn check_memory(bytes: f64, what: &str) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes as usize);
    // The compiler may drop an allocation that nothing uses, and take it to succeed.
    std::hint::black_box(&probe);
    reserved.map_err(|_| {
        Error::limit(format!("{what} need {:.1} GB, and do not fit in memory", bytes / 1e9))
    })
}

/// On Linux, asks for huge pages behind `values`, as NumPy does. Filling fresh memory is otherwise
/// dominated by one page fault for every 4 KB.
pub fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies within a live allocation, and this advice does not change its
        // contents. A refusal only costs speed, so the result is ignored.
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code, reason = "madvise has no safe wrapper for heap memory")]
        unsafe {
            libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE)
        };
    }
}
