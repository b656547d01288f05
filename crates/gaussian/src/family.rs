//! The hidden-direction family: a noise matrix together with base distributions.

use hardcase_noise::{HardCondition, NoiseMatrix};
use ndarray::Array2;

use crate::{AnyBases, Bases, Error, Integrable, Result, Wide};

/// The distributions D_v, one for each unit vector v, and what does not depend on v.
///
/// With probability aᵢ the point is Aᵢ along v and Gaussian elsewhere. Its class is i if v·x lies in
/// Jᵢ, and the mixed class otherwise. Classes keep the numbers that they have in the matrix.
///
/// # Source
/// MLC Definition 5.2.
#[derive(Clone, Debug)]
pub struct HiddenFamily<B = AnyBases> {
    condition: HardCondition,
    bases: B,
}

/// What one label says about the hidden axis (MLC Lemma 5.4).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Projection {
    /// The label y.
    pub label: usize,
    /// Pr\[y\] = H_ky.
    pub probability: f64,
    /// Given y, v·x follows Aᵢ with probability aᵢH_iy/H_ky. Pairs of (i, that), without the zeros.
    pub mixture: Vec<(usize, f64)>,
}

impl<B: Bases> HiddenFamily<B> {
    /// Pairs a hard matrix with the distributions of its classes along the hidden direction.
    ///
    /// # Errors
    /// Unless there is one base distribution for each class but the mixed one, and they pass
    /// [`Bases::check`].
    pub fn new(condition: HardCondition, bases: B) -> Result<Self> {
        let classes = condition.matrix().classes();
        if bases.count() + 1 != classes {
            return Err(Error::data(format!(
                "a matrix of {classes} classes needs {} base distributions, not {}",
                classes - 1,
                bases.count()
            )));
        }
        bases.check()?;
        Ok(Self { condition, bases })
    }

    /// The matrix, with its mixed class and weights.
    pub fn condition(&self) -> &HardCondition {
        &self.condition
    }

    /// The noise matrix H.
    pub fn matrix(&self) -> &NoiseMatrix {
        self.condition.matrix()
    }

    /// A₁, …, A_{k−1}.
    pub fn bases(&self) -> &B {
        &self.bases
    }

    /// The class of the inner points of a base distribution. The mixed class is skipped.
    pub fn class_of(&self, base: usize) -> usize {
        base + usize::from(base >= self.condition.mixed_class())
    }

    /// aᵢ, the probability of a base distribution.
    pub fn weight(&self, base: usize) -> f64 {
        self.condition.weights()[self.class_of(base)]
    }

    /// Pr(Sⱼ) for each class: aⱼP, and 1 − P for the mixed one.
    pub fn class_masses(&self) -> Vec<f64> {
        let inner = self.bases.inner_mass().to_f64();
        let mut masses: Vec<f64> = self.condition.weights().iter().map(|a| a * inner).collect();
        masses[self.condition.mixed_class()] = self.bases.outer_mass().to_f64();
        masses
    }

    /// Checks that a number `format`, which needs a margin of `least` between classes, can hold the points.
    ///
    /// # Errors
    /// If rounding to it could move a point into another class.
    pub fn check_resolution(&self, format: &str, least: f64) -> Result<()> {
        let margin = self.bases.resolution();
        if margin < least.into() {
            return Err(Error::limit(format!(
                "{format} cannot represent these points: the classes are only {margin} from their \
                 boundaries, and that margin (ξ, for combs) must be at least {least:e}"
            )));
        }
        Ok(())
    }

    /// The least error of any hypothesis (MLC Lemma 4.3).
    pub fn opt(&self) -> f64 {
        self.matrix().opt(&self.class_masses())
    }

    /// 1 − H_kk, the error of always answering the mixed class. Under the null nothing does better.
    pub fn constant_error(&self) -> f64 {
        let mixed = self.condition.mixed_class();
        1.0 - self.matrix().entries()[[mixed, mixed]]
    }

    /// α, half the distance from opt to the constant's error (MLC Lemma 4.4).
    pub fn alpha(&self) -> f64 {
        self.bases.inner_mass().to_f64() * self.condition.gain() / 2.0
    }

    /// The law of v·x given each label. Labels that never occur are left out.
    ///
    /// # Source
    /// MLC Lemma 5.4, which divides by H_ky even where it is 0.
    pub fn projections(&self) -> Vec<Projection> {
        let h = self.matrix().entries();
        let null = self.matrix().row(self.condition.mixed_class());
        let project = |(label, &probability): (usize, &f64)| {
            let share =
                |base| (base, self.weight(base) * h[[self.class_of(base), label]] / probability);
            let mixture =
                (0..self.bases.count()).map(share).filter(|&(_, share)| share > 0.0).collect();
            Projection { label, probability, mixture }
        };
        null.iter()
            .enumerate()
            .filter(|&(_, &probability)| probability > 0.0)
            .map(project)
            .collect()
    }

    /// Wᵢⱼ = aᵢaⱼ Σ_y H_iy H_jy/H_ky, which weighs the pair (Aᵢ, Aⱼ) in every correlation.
    pub fn coupling(&self) -> Array2<f64> {
        let mut coupling = Array2::zeros((self.bases.count(), self.bases.count()));
        for Projection { probability, mixture, .. } in self.projections() {
            for (i, left) in &mixture {
                for (j, right) in &mixture {
                    coupling[[*i, *j]] += probability * left * right;
                }
            }
        }
        coupling
    }
}

impl<B: Integrable> HiddenFamily<B> {
    /// β = χ(D_v, D_v) = Σ Wᵢⱼ χ(Aᵢ, Aⱼ), the χ² divergence of D_v from the null.
    pub fn chi_squared(&self) -> Wide {
        self.bases.chi().iter().zip(&self.coupling()).map(|(&chi, &weight)| chi * weight).sum()
    }

    /// μ_y for each label, where E\[x | y\] = μ_y·v. This is what the first-moment attack reads.
    pub fn label_means(&self) -> Vec<f64> {
        let hermite = self.bases.hermite(1);
        let mut means = vec![0.0; self.matrix().classes()];
        for Projection { label, mixture, .. } in self.projections() {
            means[label] = mixture.iter().map(|&(i, share)| hermite[[i, 1]].to_f64() * share).sum();
        }
        means
    }
}

impl HiddenFamily {
    /// D_v/D₀ at a labelled point, as a function of v·x and the label.
    pub fn likelihood_ratio(&self) -> impl Fn(f64, usize) -> f64 {
        let mut mixtures = vec![Vec::new(); self.matrix().classes()];
        for Projection { label, mixture, .. } in self.projections() {
            mixtures[label] = mixture;
        }
        move |z, label| {
            mixtures[label]
                .iter()
                .map(|&(base, share)| share * self.bases.density_ratio(base, z))
                .sum()
        }
    }
}
