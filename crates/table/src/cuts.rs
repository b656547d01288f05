//! Where a column of many numbers is cut into ranges. No label is looked at, so a cut cannot create
//! structure.

use hardcase_core::argmax;

/// A number is *far out* if it lies more than this many interquartile ranges beyond a quartile, as in
/// Tukey's box plot. For normal data that is 4.7 standard deviations from the mean.
const FAR_OUT: f64 = 3.0;
/// The fewest far-out rows that get a range of their own. Fewer could show nothing in a test, and each
/// range costs the others some power.
const MIN_TAIL_ROWS: usize = 5;

/// The quartiles of `numbers`, and a further cut before each far-out tail. Without that cut, the few
/// carriers in a column of dosages would be lost in the noise around 0.
pub(crate) fn quartiles_and_tails(numbers: &[f64]) -> Vec<f64> {
    let mut cuts = quantiles(numbers, 4);
    let reach = FAR_OUT * (cuts[2] - cuts[0]);
    let (low, high) = (cuts[0] - reach, cuts[2] + reach);
    if let Some([_, outer]) = gap_before_tail(numbers.iter().map(|x| -x), -low) {
        cuts.insert(0, -outer);
    }
    cuts.extend(gap_before_tail(numbers.iter().copied(), high).map(|[inner, _]| inner));
    with_rows_in_every_range(cuts, numbers)
}

/// The two neighbouring `numbers` between which the tail beyond the `fence` starts, if there is one.
///
/// A gap is scored by its width times the square of the rows beyond it. In a smooth tail the widths
/// grow about as those rows dwindle, so an early gap wins, unless a cluster stands clearly apart.
fn gap_before_tail(numbers: impl Iterator<Item = f64> + Clone, fence: f64) -> Option<[f64; 2]> {
    if numbers.clone().filter(|&x| x > fence).count() < MIN_TAIL_ROWS {
        return None;
    }
    let mut tail = Vec::from_iter(numbers.clone().filter(|&x| x > fence));
    tail.push(numbers.filter(|&x| x <= fence).fold(f64::NEG_INFINITY, f64::max));
    tail.sort_unstable_by(f64::total_cmp);
    let score = |at: usize| (tail[at + 1] - tail[at]) * ((tail.len() - 1 - at) as f64).powi(2);
    // Two infinite numbers have no gap between them, and `max` turns its NaN into 0.
    let widest = argmax((0..tail.len() - MIN_TAIL_ROWS).map(|at| score(at).max(0.0)));
    Some([tail[widest], tail[widest + 1]])
}

/// The cuts that divide `numbers` into so many `ranges` of about equal size, or into fewer if numbers tie.
pub(crate) fn evenly(numbers: &[f64], ranges: usize) -> Vec<f64> {
    with_rows_in_every_range(quantiles(numbers, ranges), numbers)
}

/// The numbers that end each of so many `ranges` but the last. A NaN is a gap.
fn quantiles(numbers: &[f64], ranges: usize) -> Vec<f64> {
    // As whole numbers they compare in one instruction. Mapping twice gives a number back.
    let key = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
    let mut keys = Vec::from_iter(numbers.iter().map(|x| key(x.to_bits() as i64)));
    if numbers.iter().fold(false, |any, x| any | x.is_nan()) {
        keys.retain(|&bits| !f64::from_bits(key(bits) as u64).is_nan());
    }
    let ranks = Vec::from_iter((1..ranges).map(|index| (index * keys.len() - 1) / ranges));
    select(&mut keys, 0, &ranks);
    ranks.into_iter().map(|rank| f64::from_bits(key(keys[rank]) as u64)).collect()
}

/// Puts in their sorted places the `keys` with these increasing `ranks`. The first has the rank `start`.
fn select(keys: &mut [i64], start: usize, ranks: &[usize]) {
    let Some(&middle) = ranks.get(ranks.len() / 2) else { return };
    let (below, _, above) = keys.select_nth_unstable(middle - start);
    select(below, start, &ranks[..ranks.partition_point(|&rank| rank < middle)]);
    select(above, middle + 1, &ranks[ranks.partition_point(|&rank| rank <= middle)..]);
}

/// Moves a cut that equals the largest of `numbers` to the second largest, and drops repeated cuts.
fn with_rows_in_every_range(mut cuts: Vec<f64>, numbers: &[f64]) -> Vec<f64> {
    let last = cuts[cuts.len() - 1];
    if !numbers.iter().any(|&x| x > last) {
        let second =
            numbers.iter().copied().filter(|&x| x < last).fold(f64::NEG_INFINITY, f64::max);
        cuts.iter_mut().for_each(|cut| *cut = cut.min(second));
    }
    cuts.dedup();
    cuts
}
