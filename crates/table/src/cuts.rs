//! Where a column of many numbers is cut into ranges. No label is looked at, so a cut cannot create
//! structure.

/// A number is *far out* if it lies more than this many interquartile ranges beyond a quartile, as in
/// Tukey's box plot. For normal data that is 4.7 standard deviations from the mean.
const FAR_OUT: f64 = 3.0;
/// The fewest far-out rows that get a range of their own. Fewer could show nothing in a test, and each
/// range costs the others some power.
const MIN_TAIL_ROWS: usize = 5;

/// The quartiles of `numbers`, and a further cut before each far-out tail. Without that cut, the few
/// carriers in a column of dosages would be lost in the noise around 0.
pub(crate) fn quartiles_and_tails(numbers: &[f64]) -> Vec<f64> {
    let mut present = present(numbers);
    let mut cuts = quantiles(&mut present, 4);
    let reach = FAR_OUT * (cuts[2] - cuts[0]);
    let (low, high) = (cuts[0] - reach, cuts[2] + reach);
    let rows =
        |is_counted: &dyn Fn(f64) -> bool| present.iter().filter(|&&x| is_counted(x)).count();
    if rows(&|x| x < low) >= MIN_TAIL_ROWS {
        cuts.insert(0, largest(&present, |x| x < low));
    }
    if rows(&|x| x > high) >= MIN_TAIL_ROWS {
        cuts.push(largest(&present, |x| x <= high));
    }
    with_rows_in_every_range(cuts, &present)
}

/// The cuts that divide `numbers` into so many `ranges` of about equal size, or into fewer if numbers tie.
pub(crate) fn evenly(numbers: &[f64], ranges: usize) -> Vec<f64> {
    let mut present = present(numbers);
    with_rows_in_every_range(quantiles(&mut present, ranges), &present)
}

fn present(numbers: &[f64]) -> Vec<f64> {
    numbers.iter().copied().filter(|x| !x.is_nan()).collect()
}

fn largest(numbers: &[f64], is_wanted: impl Fn(f64) -> bool) -> f64 {
    numbers.iter().copied().filter(|&x| is_wanted(x)).fold(f64::NEG_INFINITY, f64::max)
}

fn quantiles(numbers: &mut [f64], ranges: usize) -> Vec<f64> {
    let count = numbers.len();
    let quantile = |index: usize| {
        *numbers.select_nth_unstable_by((index * count - 1) / ranges, f64::total_cmp).1
    };
    (1..ranges).map(quantile).collect()
}

/// Moves a cut that equals the largest of `numbers` to the second largest, and drops repeated cuts.
fn with_rows_in_every_range(mut cuts: Vec<f64>, numbers: &[f64]) -> Vec<f64> {
    let most = largest(numbers, |_| true);
    if cuts.last() == Some(&most) {
        let second = largest(numbers, |x| x < most);
        cuts.iter_mut().for_each(|cut| *cut = cut.min(second));
    }
    cuts.dedup();
    cuts
}
