//! The sets of variables of one size.

/// Every set of `size` variables out of `dim`, each in increasing order, in lexicographic order.
///
/// ```
/// let pairs: Vec<_> = hardcase_cube::subsets(3, 2).collect();
/// assert_eq!(pairs, [[0, 1], [0, 2], [1, 2]]);
/// ```
pub fn subsets(dim: usize, size: usize) -> impl Iterator<Item = Vec<usize>> + Clone {
    std::iter::successors((size <= dim).then(|| (0..size).collect()), move |set: &Vec<usize>| {
        let moved = (0..size).rfind(|&i| set[i] < dim - size + i)?;
        Some(set[..moved].iter().copied().chain(set[moved] + 1..).take(size).collect())
    })
}

/// How many there are, C(`dim`, `size`). Exact while `size`·C(`dim`, `size`) is below 2⁵³.
pub fn subset_count(dim: usize, size: usize) -> f64 {
    let Some(rest) = dim.checked_sub(size) else { return 0.0 };
    (0..size.min(rest)).fold(1.0, |count, j| count * (dim - j) as f64 / (j + 1) as f64)
}
