//! Large output arrays.

use ndarray::Array2;

/// A row-major array of zeros, or `None` where [`Array2::zeros`] would abort for lack of memory.
///
/// On Linux it asks for huge pages, as NumPy does. Filling a fresh array is otherwise dominated by
/// one page fault for every 4 KB.
pub fn large_zeros(rows: usize, columns: usize) -> Option<Array2<f64>> {
    let len = rows.checked_mul(columns)?;
    Vec::<f64>::new().try_reserve_exact(len).ok()?;
    let mut values = vec![0.0; len];
    prefer_huge_pages(&mut values);
    Array2::from_shape_vec((rows, columns), values).ok()
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "madvise has no safe wrapper for heap memory")]
fn prefer_huge_pages(values: &mut [f64]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = values.as_ptr().align_offset(HUGE_PAGE);
    if let Some(aligned) = values.get_mut(skipped..).filter(|rest| size_of_val(*rest) >= HUGE_PAGE)
    {
        let bytes = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within a live allocation, and this advice does not change its
        // contents. A refusal only costs speed, so the result is ignored.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: &mut [f64]) {}
