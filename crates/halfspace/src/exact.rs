//! Floating-point numbers as the integers that they are, in a common unit.

use dashu_int::IBig;

/// The finite `values`, each times the same power of two.
pub(crate) fn integers(values: impl Iterator<Item = f64>) -> Vec<IBig> {
    let parts: Vec<_> = values.map(odd_part_and_exponent).collect();
    let least = parts.iter().map(|&(_, exponent)| exponent).min().unwrap_or(0);
    parts.into_iter().map(|(odd, exponent)| IBig::from(odd) << (exponent - least)).collect()
}

/// The m and e with `value` = m·2^(e − 1075).
fn odd_part_and_exponent(value: f64) -> (i64, usize) {
    let bits = value.to_bits();
    let (exponent, fraction) = ((bits >> 52 & 0x7ff) as usize, (bits & ((1 << 52) - 1)) as i64);
    let whole = if exponent == 0 { fraction } else { fraction | 1 << 52 };
    if whole == 0 {
        return (0, 1075);
    }
    let zeros = whole.trailing_zeros() as usize;
    ((whole >> zeros) * value.signum() as i64, exponent.max(1) + zeros)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_keep_their_ratios_from_the_least_number_to_the_greatest() {
        assert_eq!(integers([0.75, -6.0, 0.0, 1.0].into_iter()), [3, -24, 0, 4].map(IBig::from));
        let ends = integers([5e-324, f64::MIN_POSITIVE, -f64::MAX].into_iter());
        let greatest = IBig::from((1_u64 << 53) - 1) << (971 + 1074);
        assert_eq!(ends, [IBig::ONE, IBig::ONE << 52, -greatest]);
    }
}
