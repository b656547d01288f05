//! Seeds that split, so that parallel work is reproducible.

use rand::SeedableRng;
use rand_pcg::Pcg64;

/// The root of a tree of independent random streams.
///
/// Give each work item [`child`](Self::child)`(index)`, and results do not depend on which thread
/// runs it. The mixing is statistical, not cryptographic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Seed(#[cfg_attr(feature = "schema", schemars(with = "String"))] u128);

impl Seed {
    /// The seed with this value.
    pub const fn new(value: u128) -> Self {
        Self(value)
    }

    /// The value that [`new`](Self::new) turns back into this seed.
    pub const fn value(self) -> u128 {
        self.0
    }

    /// The seed of work item `index`.
    #[must_use]
    pub fn child(self, index: u64) -> Self {
        Self(scramble(scramble(self.0).wrapping_add(u128::from(index))))
    }

    /// A generator at the start of this seed's stream.
    pub fn rng(self) -> Pcg64 {
        let state = scramble(!self.0);
        let mut bytes = [0; 32];
        bytes[..16].copy_from_slice(&state.to_le_bytes());
        bytes[16..].copy_from_slice(&scramble(state).to_le_bytes());
        Pcg64::from_seed(bytes)
    }
}

impl std::fmt::Display for Seed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::str::FromStr for Seed {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// A seed is written as a string of digits, since JSON's numbers do not hold 128 bits.
impl serde::Serialize for Seed {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// From its digits, or from a whole number.
impl<'de> serde::Deserialize<'de> for Seed {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SeedVisitor)
    }
}

struct SeedVisitor;

impl serde::de::Visitor<'_> for SeedVisitor {
    type Value = Seed;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a whole number from 0 to 2¹²⁸ − 1")
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<Seed, E> {
        let negative = |_| E::invalid_value(serde::de::Unexpected::Signed(value), &self);
        value.try_into().map(Seed).map_err(negative)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Seed, E> {
        Ok(Seed(value.into()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Seed, E> {
        Ok(Seed(value))
    }

    fn visit_str<E: serde::de::Error>(self, digits: &str) -> Result<Seed, E> {
        digits.parse().map_err(|_| E::invalid_value(serde::de::Unexpected::Str(digits), &self))
    }
}

/// One step of SplitMix64: a bijection in which every input bit reaches every output bit.
#[inline(always)]
pub fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Four Feistel rounds of [`mix`], so no two seeds collide.
fn scramble(x: u128) -> u128 {
    let mut high = (x >> 64) as u64;
    let mut low = x as u64;
    for _ in 0..4 {
        (high, low) = (low, high ^ mix(low));
    }
    u128::from(high) << 64 | u128::from(low)
}
