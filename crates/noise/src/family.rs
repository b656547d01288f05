//! The noise matrices that the literature uses by name.

use std::str::FromStr;

use ndarray::Array2;

use crate::NoiseMatrix;

/// Why a name and its parameters give no matrix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum FamilyError {
    #[error(
        "the named matrices are symmetric:CLASSES:RATE, pair:CLASSES:RATE, mnist:RATE, \
         cifar10:RATE and cifar100:RATE, such as symmetric:10:0.4"
    )]
    Unknown,
    #[error("the flip rate is {0}, but must be from 0 to 1 (for 40%, write 0.4)")]
    Rate(f64),
    #[error("there are {0} classes, but must be from 2 to {max}", max = NoiseMatrix::MAX_CLASSES)]
    Classes(usize),
}

impl From<FamilyError> for hardcase_core::Error {
    fn from(error: FamilyError) -> Self {
        Self::parameter(error)
    }
}

impl NoiseMatrix {
    /// The most classes of a matrix that is built by name or read from a file.
    pub const MAX_CLASSES: usize = 3000;

    /// Flips each label with probability `rate`, evenly to the k − 1 other classes.
    ///
    /// # Errors
    /// If the rate or the number of classes is out of range.
    pub fn symmetric(classes: usize, rate: f64) -> Result<Self, FamilyError> {
        Self::flipping(classes, rate, |i, j| f64::from(i != j) / (classes - 1) as f64)
    }

    /// Flips each label with probability `rate` to the next class, and the last to the first.
    ///
    /// # Errors
    /// If the rate or the number of classes is out of range.
    pub fn pair_flip(classes: usize, rate: f64) -> Result<Self, FamilyError> {
        Self::flipping_to(classes, rate, |i| (i + 1) % classes)
    }

    /// The usual lists of class names for a [named](Self::from_str) `family`, in the order of its rows.
    /// There are none if its classes have no meaning, or if their names are in alphabetical order.
    pub fn usual_names(family: &str) -> &'static [&'static [&'static str]] {
        match family.to_ascii_lowercase().split(':').next() {
            Some("mnist") => {
                &[&["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]]
            }
            Some("cifar10") => &[
                &[
                    "airplane",
                    "automobile",
                    "bird",
                    "cat",
                    "deer",
                    "dog",
                    "frog",
                    "horse",
                    "ship",
                    "truck",
                ],
                &["plane", "car", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"],
            ],
            _ => &[],
        }
    }

    fn flipping_to(
        classes: usize,
        rate: f64,
        to: impl Fn(usize) -> usize,
    ) -> Result<Self, FamilyError> {
        Self::flipping(classes, rate, |i, j| f64::from(j == to(i)))
    }

    /// The noise that keeps a label with probability 1 − rate, and otherwise draws it from its row
    /// of `flips`: (1 − rate)·I + rate·`flips`.
    fn flipping(
        classes: usize,
        rate: f64,
        flips: impl Fn(usize, usize) -> f64,
    ) -> Result<Self, FamilyError> {
        if !(2..=Self::MAX_CLASSES).contains(&classes) {
            return Err(FamilyError::Classes(classes));
        }
        if !(0.0..=1.0).contains(&rate) {
            return Err(FamilyError::Rate(rate));
        }
        let entry = |(i, j)| (1.0 - rate) * f64::from(i == j) + rate * flips(i, j);
        Ok(Self::new(Array2::from_shape_fn((classes, classes), entry)).expect("the rows sum to 1"))
    }
}

/// Parses `symmetric:CLASSES:RATE`, `pair:CLASSES:RATE`, or the asymmetric noise of Patrini et al.
/// (2017): `mnist:RATE`, `cifar10:RATE` and `cifar100:RATE`. A rate may be a percentage, as `40%`.
///
/// ```
/// let matrix: hardcase_noise::NoiseMatrix = "pair:3:25%".parse()?;
/// assert_eq!(matrix.row(2).to_vec(), [0.25, 0.0, 0.75]);
/// # Ok::<(), hardcase_noise::FamilyError>(())
/// ```
impl FromStr for NoiseMatrix {
    type Err = FamilyError;

    fn from_str(text: &str) -> Result<Self, FamilyError> {
        let text = text.to_ascii_lowercase();
        let (family, rate) = text.rsplit_once(':').ok_or(FamilyError::Unknown)?;
        let (rate, whole) = rate.strip_suffix('%').map_or((rate, 1.0), |percent| (percent, 100.0));
        let rate = rate.parse::<f64>().map_err(|_| FamilyError::Unknown)? / whole;
        let count = |classes: &str| classes.parse().map_err(|_| FamilyError::Unknown);
        match family.split_once(':').unwrap_or((family, "")) {
            ("symmetric", classes) => Self::symmetric(count(classes)?, rate),
            ("pair", classes) => Self::pair_flip(count(classes)?, rate),
            // 2 → 7, 3 → 8, 5 ↔ 6, 7 → 1.
            ("mnist", "") => Self::flipping_to(10, rate, |i| [0, 1, 7, 8, 4, 6, 5, 1, 8, 9][i]),
            // Bird → airplane, cat ↔ dog, deer → horse, truck → automobile.
            ("cifar10", "") => Self::flipping_to(10, rate, |i| [0, 1, 0, 5, 7, 3, 6, 7, 8, 1][i]),
            // Cycles within blocks of five consecutive classes.
            ("cifar100", "") => Self::flipping_to(100, rate, |i| i / 5 * 5 + (i + 1) % 5),
            _ => Err(FamilyError::Unknown),
        }
    }
}
