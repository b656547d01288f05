//! The filtered distribution (TLQ Definition 3.1), and the refuter built on it (Algorithm 1).

mod law;
mod oracle;
mod refuter;
mod sizes;

use hardcase_query::cube::Bits;

pub use law::{FilteredLaw, LabelledLaw, concentration_radius};
pub use oracle::Filtered;
pub use refuter::{Reason, Refutation, RefuteByFiltering};
pub use sizes::Calibration;

/// Lines 9 to 11: an example is kept if y = f(x) ≠ c, where c is a coin of bias p.
///
/// So one with y = f(x) = 0 stays with probability p, and one with y = f(x) = 1 with 1 − p.
fn survivors(labels: &Bits, values: &Bits, coins: &Bits) -> Bits {
    let words = labels.words().iter().zip(values.words()).zip(coins.words());
    Bits::from_words(labels.len(), words.map(|((y, f), c)| !(y ^ f) & (f ^ c)).collect())
}
