//! Packed bit vectors of any length.

use std::ops::{BitAndAssign, BitOrAssign, BitXorAssign, Not, Range};

use fearless_simd::{Level, dispatch};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::coins::toss;
use crate::{Error, Probability, kernel};

/// A vector of bits: a point of the cube, a set of variables, or one label per point of a batch.
///
/// Bit i is bit i % 64 of word i / 64. The unused end of the last word is always zero.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "(usize, Vec<u64>)", into = "(usize, Vec<u64>)")]
pub struct Bits {
    len: usize,
    words: Vec<u64>,
}

impl Bits {
    /// `len` copies of `value`.
    pub fn repeat(value: bool, len: usize) -> Self {
        Self::from_words(len, vec![spread(value); len.div_ceil(64)])
    }

    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self::repeat(false, len)
    }

    /// The first `len` bits of `words`, which must be just long enough.
    #[track_caller]
    pub fn from_words(len: usize, mut words: Vec<u64>) -> Self {
        assert_eq!(words.len(), len.div_ceil(64), "wrong number of words for {len} bits");
        clear_padding(&mut words, len);
        Self { len, words }
    }

    /// The vector with ones at these positions.
    #[track_caller]
    pub fn from_ones(len: usize, ones: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self::zeros(len);
        ones.into_iter().for_each(|i| bits.set(i, true));
        bits
    }

    /// `len` fair coins.
    pub fn uniform(len: usize, rng: &mut (impl Rng + ?Sized)) -> Self {
        Self::biased(len, Probability::HALF, rng)
    }

    /// `len` independent coins that show 1 with probability `p`.
    pub fn biased(len: usize, p: Probability, rng: &mut (impl Rng + ?Sized)) -> Self {
        Self::from_words(len, (0..len.div_ceil(64)).map(|_| toss(p, rng)).collect())
    }

    /// The number of bits.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no bits at all.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The packed words.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Bit `i`.
    #[inline]
    #[track_caller]
    pub fn get(&self, i: usize) -> bool {
        assert!(i < self.len, "bit {i} of {}", self.len);
        self.words[i / 64] >> (i % 64) & 1 == 1
    }

    /// Sets bit `i`.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, i: usize, value: bool) {
        self.words[i / 64] ^= u64::from(self.get(i) != value) << (i % 64);
    }

    /// Flips bit `i`.
    #[inline]
    #[track_caller]
    pub fn flip(&mut self, i: usize) {
        self.set(i, !self.get(i));
    }

    /// Adds one bit at the end.
    #[inline]
    pub fn push(&mut self, value: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.words[self.len / 64] |= u64::from(value) << (self.len % 64);
        self.len += 1;
    }

    /// Adds `other` at the end.
    pub fn append(&mut self, other: &Self) {
        self.words.resize((self.len + other.len).div_ceil(64), 0);
        write_at(&mut self.words, self.len, &other.words);
        self.len += other.len;
    }

    /// The bits in `range`.
    #[track_caller]
    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.end <= self.len, "bits {range:?} of {}", self.len);
        let mut words = vec![0; range.len().div_ceil(64)];
        read_at(&self.words, range.start, &mut words);
        Self::from_words(range.len(), words)
    }

    /// Every bit, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        (0..self.len).map(|i| self.get(i))
    }

    /// The positions of the ones, in order.
    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(w, &word)| {
            let non_zero = |word: u64| (word != 0).then_some(word);
            std::iter::successors(non_zero(word), move |word| non_zero(word & (word - 1)))
                .map(move |word| 64 * w + word.trailing_zeros() as usize)
        })
    }

    /// The number of ones.
    pub fn count_ones(&self) -> usize {
        kernel::count_ones(&self.words)
    }

    /// The fraction of ones.
    pub fn mean(&self) -> f64 {
        self.count_ones() as f64 / self.len as f64
    }

    /// The number of positions at which the two differ.
    #[track_caller]
    pub fn distance(&self, other: &Self) -> usize {
        assert_eq!(self.len, other.len, "bit vectors of different lengths");
        dispatch!(Level::new(), simd => kernel::distance(simd, &self.words, &other.words)) as usize
    }

    /// The inner product modulo 2: whether χ_self(other) is −1.
    #[inline]
    #[track_caller]
    pub fn dot(&self, other: &Self) -> bool {
        assert_eq!(self.len, other.len, "bit vectors of different lengths");
        self.words.iter().zip(&other.words).fold(0, |sum, (a, b)| sum ^ a & b).count_ones() % 2 == 1
    }
}

macro_rules! bitwise {
    ($trait:ident, $method:ident) => {
        impl $trait<&Bits> for Bits {
            #[track_caller]
            fn $method(&mut self, other: &Bits) {
                assert_eq!(self.len, other.len, "bit vectors of different lengths");
                self.words.iter_mut().zip(&other.words).for_each(|(a, b)| a.$method(b));
            }
        }
    };
}
bitwise!(BitAndAssign, bitand_assign);
bitwise!(BitOrAssign, bitor_assign);
bitwise!(BitXorAssign, bitxor_assign);

impl Not for Bits {
    type Output = Self;

    fn not(self) -> Self {
        Self::from_words(self.len, self.words.into_iter().map(|word| !word).collect())
    }
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let mut len = 0usize;
        let mut words = Vec::new();
        let mut word = 0;
        values.into_iter().for_each(|value| {
            word |= u64::from(value) << (len % 64);
            len += 1;
            if len.is_multiple_of(64) {
                words.push(std::mem::take(&mut word));
            }
        });
        words.resize(len.div_ceil(64), word);
        Self { len, words }
    }
}

/// Character i is bit i.
impl std::fmt::Display for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.iter().map(|bit| if bit { '1' } else { '0' }).collect::<String>())
    }
}

impl std::fmt::Debug for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bits({self})")
    }
}

impl TryFrom<(usize, Vec<u64>)> for Bits {
    type Error = Error;

    fn try_from((len, words): (usize, Vec<u64>)) -> Result<Self, Error> {
        if words.len() != len.div_ceil(64) {
            return Err(Error::data(format!("{} words cannot be {len} bits", words.len())));
        }
        Ok(Self::from_words(len, words))
    }
}

impl From<Bits> for (usize, Vec<u64>) {
    fn from(bits: Bits) -> Self {
        (bits.len, bits.words)
    }
}

/// A bit as a number: 0 is +1 and 1 is −1.
#[inline]
pub fn sign(bit: bool) -> f64 {
    if bit { -1.0 } else { 1.0 }
}

/// 64 copies of a bit.
#[inline(always)]
pub(crate) fn spread(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}

/// Zeroes what follows bit `len` in the last word.
#[inline]
pub(crate) fn clear_padding(words: &mut [u64], len: usize) {
    if let Some(last) = words.last_mut() {
        *last &= !0 >> (len.wrapping_neg() % 64);
    }
}

/// Fills `target` with the bits of `source` from position `start` on.
pub(crate) fn read_at(source: &[u64], start: usize, target: &mut [u64]) {
    let source = &source[start / 64..];
    let shift = start % 64;
    target.iter_mut().zip(source).for_each(|(word, low)| *word = low >> shift);
    if shift != 0 {
        target.iter_mut().zip(&source[1..]).for_each(|(word, high)| *word |= high << (64 - shift));
    }
}

/// Copies `source` into `target` from position `start` on, where it must be zero.
pub(crate) fn write_at(target: &mut [u64], start: usize, source: &[u64]) {
    let target = &mut target[start / 64..];
    let shift = start % 64;
    target.iter_mut().zip(source).for_each(|(word, low)| *word |= low << shift);
    if shift != 0 {
        target[1..].iter_mut().zip(source).for_each(|(word, high)| *word |= high >> (64 - shift));
    }
}
