//! Points as words, for a learner in another language.

use std::io::Write;

use hardcase_core::text::quoted;
use hardcase_cube::{Batch, Bits, PointBatch};
use hardcase_query::Vectors;

use crate::program::as_lines;

/// Points that can be written as one word each, and read back unchanged.
pub trait PointText: PointBatch {
    /// The most characters in the word of a point.
    fn longest_word(dim: usize) -> usize;

    /// One word on each line.
    fn lines(&self) -> Vec<u8>;

    /// The points that `words` spell.
    ///
    /// # Errors
    /// The first word that is no point, and what a point is.
    fn from_words(dim: usize, words: &[&str]) -> Result<Self, String>;
}

/// A word of `0` and `1`, in which character i is variable i.
impl PointText for Batch {
    fn longest_word(dim: usize) -> usize {
        dim
    }

    fn lines(&self) -> Vec<u8> {
        as_lines(self)
    }

    fn from_words(dim: usize, words: &[&str]) -> Result<Self, String> {
        let point = |word: &&str| {
            if word.len() != dim || word.bytes().any(|digit| !matches!(digit, b'0' | b'1')) {
                return Err(format!("{}, but a point is {dim} digits 0 or 1", quoted(word)));
            }
            Ok(word.bytes().map(|digit| digit == b'1').collect::<Bits>())
        };
        Ok(Self::from_points(dim, words.iter().map(point).collect::<Result<Vec<_>, _>>()?))
    }
}

/// Decimal numbers with commas between them, as in `0.25,-1.5e-7`.
impl PointText for Vectors {
    fn longest_word(dim: usize) -> usize {
        dim * "-1.2345678901234567e-308,".len()
    }

    fn lines(&self) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.len() * Self::longest_word(self.dim()));
        for point in self.rows() {
            // `Debug` gives the fewest digits that read back the same, and an exponent if it helps.
            point.iter().for_each(|value| _ = write!(text, "{value:?},"));
            text.pop();
            text.push(b'\n');
        }
        text
    }

    fn from_words(dim: usize, words: &[&str]) -> Result<Self, String> {
        let mut values = Vec::new();
        for word in words {
            let finite = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
            let point = word.split(',').map(finite).collect::<Option<Vec<_>>>();
            values.extend(point.filter(|point| point.len() == dim).ok_or_else(|| {
                format!(
                    "{}, but a point is {dim} finite numbers with only commas between them",
                    quoted(word)
                )
            })?);
        }
        Ok(Self::new(dim, values))
    }
}
