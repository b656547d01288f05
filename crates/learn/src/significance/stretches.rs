//! Finds stretches of rows that repeat an earlier stretch, as pasting leaves them.

use hardcase_cube::Bits;
use rustc_hash::FxHashMap;

/// The expected number of stretches that independent rows repeat by chance.
const FALSE_MATCHES: f64 = 1e-3;
/// An odd multiplier for the polynomial hash of a stretch.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// The rows that lie in a repeat of an earlier stretch too unlikely to recur by chance.
///
/// A row's likelihood is taken given the row before it, so that sorted and periodic tables, in
/// which each row foretells the next, have no unlikely stretches.
pub(super) fn repeated(rows: &[u64]) -> Bits {
    let (mut singles, mut pairs) =
        (FxHashMap::<u64, f64>::default(), FxHashMap::<&[u64], f64>::default());
    for pair in rows.windows(2) {
        *singles.entry(pair[0]).or_default() += 1.0;
        *pairs.entry(pair).or_default() += 1.0;
    }
    // Prefix sums, in whole millinats so that equal stretches have equal surprise wherever they stand.
    let (mut surprise, mut hashes, mut powers) = (vec![0], vec![0u64], vec![1u64]);
    for (i, &row) in rows.iter().enumerate() {
        hashes.push(hashes[i].wrapping_mul(BASE).wrapping_add(row + 1));
        powers.push(powers[i].wrapping_mul(BASE));
        if let Some(pair) = rows.get(i..i + 2) {
            surprise.push(surprise[i] + (1e3 * libm::log(singles[&row] / pairs[pair])) as u64);
        }
    }
    let needed = (1e3 * libm::log((rows.len() as f64).powi(2) / FALSE_MATCHES)) as u64;

    let (mut repeated, mut first_ends) = (Bits::zeros(rows.len()), FxHashMap::default());
    let mut marked_to = 0;
    for end in 0..rows.len() {
        // The shortest stretch that ends here and is unlikely enough.
        let starts = surprise.partition_point(|&before| before + needed <= surprise[end]);
        let Some(start) = starts.checked_sub(1) else { continue };
        let hash =
            hashes[end + 1].wrapping_sub(hashes[start].wrapping_mul(powers[end + 1 - start]));
        if *first_ends.entry(hash).or_insert(end) < start {
            (start.max(marked_to)..=end).for_each(|row| repeated.set(row, true));
            marked_to = end + 1;
        }
    }
    repeated
}

#[cfg(test)]
mod tests {
    use hardcase_cube::{Batch, Seed};

    use super::*;

    /// False-alarm rate about 10⁻³.
    #[test]
    fn only_pasted_stretches_are_marked() {
        let mut rows = Batch::uniform(3, 500, &mut Seed::new(0).rng()).to_rows();
        assert_eq!(repeated(&rows).count_ones(), 0);
        let pasted = repeated(&[&rows[..], &rows[100..300]].concat());
        assert_eq!(pasted.slice(500..700).count_ones(), 200);
        rows.sort_unstable();
        assert_eq!(repeated(&rows).count_ones(), 0);
    }
}
