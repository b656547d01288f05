//! Real numbers far outside the range of `f64`.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LN_10};
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A finite real with the 53 bits of an `f64` and a 64-bit exponent.
///
/// The construction needs it: at δ = 0.1 a comb's moments differ from a Gaussian's by about 10⁻⁸⁵⁷.
///
/// ```
/// use hardcase_gaussian::Wide;
///
/// let tiny = Wide::from(1e-300) * 1e-300;
/// assert_eq!(format!("{tiny:.1}"), "1.0e-600");
/// assert_eq!(tiny.to_f64(), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    /// Zero, or of magnitude in [½, 1).
    mantissa: f64,
    exponent: i64,
}

impl Wide {
    /// 0. Its exponent is below every other, so sums need no special case.
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: i64::MIN / 4 };
    /// The number 1.
    pub const ONE: Self = Self { mantissa: 0.5, exponent: 1 };

    fn scaled(value: f64, exponent: i64) -> Self {
        if value == 0.0 {
            return Self::ZERO;
        }
        let (mantissa, shift) = libm::frexp(value);
        Self { mantissa, exponent: exponent + i64::from(shift) }
    }

    /// eˣ, for |x| up to 10¹⁵.
    pub fn exp(x: f64) -> Self {
        let twos = (x / LN_2).round().clamp(-2e15, 2e15);
        Self::scaled(libm::exp(libm::fma(-twos, LN_2, x)), twos as i64)
    }

    /// The nearest `f64`: 0 or infinity outside its range.
    pub fn to_f64(self) -> f64 {
        libm::ldexp(self.mantissa, self.exponent.clamp(-2000, 2000) as i32)
    }

    /// ln |x|.
    pub fn ln(self) -> f64 {
        libm::log(self.mantissa.abs()) + self.exponent as f64 * LN_2
    }

    /// log₁₀ |x|.
    pub fn log10(self) -> f64 {
        self.ln() / LN_10
    }

    /// |x|.
    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    /// √x.
    pub fn sqrt(self) -> Self {
        let odd = self.exponent.rem_euclid(2);
        Self::scaled((self.mantissa * (1 + odd) as f64).sqrt(), self.exponent.div_euclid(2))
    }

    /// xⁿ.
    pub fn powi(self, n: usize) -> Self {
        match n {
            0 => Self::ONE,
            _ if n % 2 == 1 => self * self.powi(n - 1),
            _ => (self * self).powi(n / 2),
        }
    }

    /// The larger of the two.
    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::scaled(value, 0)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl<T: Into<Self>> Add<T> for Wide {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let (large, small) =
            if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let aligned = Self { exponent: small.exponent - large.exponent, ..small };
        Self::scaled(large.mantissa + aligned.to_f64(), large.exponent)
    }
}

impl<T: Into<Self>> Sub<T> for Wide {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Wide {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        Self::scaled(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl<T: Into<Self>> Div<T> for Wide {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        Self::scaled(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl Sum for Wide {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (*self - *other).mantissa.partial_cmp(&0.0)
    }
}

/// Scientific notation, with two decimals unless a precision is given.
impl fmt::Display for Wide {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tens = if self.mantissa.is_normal() { self.log10().round() } else { 0.0 };
        let near_one = (*self / Self::exp(tens * LN_10)).to_f64();
        let text = format!("{near_one:.*e}", f.precision().unwrap_or(2));
        match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i64>())) {
            Some((digits, Ok(power))) => write!(f, "{digits}e{}", power + tens as i64),
            _ => f.write_str(&text),
        }
    }
}

/// A string with seven digits, since JSON's numbers may not hold the exponent.
impl serde::Serialize for Wide {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{self:.6}"))
    }
}
