//! The true classifier as an argmax of polynomials, and as a linear classifier on lifted features.

use hardcase_core::argmax;
use hardcase_noise::Veronese;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::direction::{inner, unit};
use crate::{Bases, HiddenFamily, IntervalRule, Result, Wide};

/// One polynomial in z = v·x for each class, which is the largest of them on that class's points.
///
/// # Source
/// MLC Theorem 5.3(1).
///
/// # Differences
/// The roots lie in the gaps between intervals, not on their edges, so rounding cannot change a class.
/// Combs have 2m + 1 intervals, so the degree is 4m + 2, not 2m. Classes that are nested shells in |z|
/// need only quadratics.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomials {
    /// pᵢ = leadᵢ·Π(z − root).
    leads: Vec<f64>,
    roots: Vec<Vec<f64>>,
    mixed_class: usize,
}

/// The paper's linear problem: argmaxᵢ wᵢ·V(x), where V is the Veronese map.
#[derive(Clone, Debug, PartialEq)]
pub struct LiftedClassifier {
    map: Veronese,
    weights: Array2<f64>,
}

impl Polynomials {
    /// The polynomials of a family.
    pub fn new(family: &HiddenFamily<impl Bases>) -> Self {
        let bases = family.bases();
        let mixed_class = family.condition().mixed_class();
        let rule = IntervalRule::along(family, &[1.0]).expect("1 is a direction");
        if let Some((classes, radii)) = rule.shells() {
            return Self::of_shells(classes, radii, mixed_class);
        }
        let margin = bases.margin().to_f64();
        let ends = |base| {
            bases.intervals(base).into_iter().flat_map(|j| [j.start() - margin, j.end() + margin])
        };
        let mut roots: Vec<Vec<f64>> =
            (0..bases.count()).map(|base| ends(base).collect()).collect();
        roots.insert(mixed_class, <[f64; 2]>::from(bases.window().into_inner()).to_vec());
        let leads = (0..roots.len()).map(|class| if class == mixed_class { 1.0 } else { -1.0 });
        Self { leads: leads.collect(), roots, mixed_class }
    }

    /// Shell j has Σ_{i < j} (z² − rᵢ²), which passes that of shell j − 1 at the radius between them.
    fn of_shells(classes: &[usize], radii: &[f64], mixed_class: usize) -> Self {
        let mut leads = vec![0.0; classes.len()];
        let mut roots = vec![Vec::new(); classes.len()];
        for (shell, &class) in classes.iter().enumerate().skip(1) {
            leads[class] = shell as f64;
            let root = (inner(&radii[..shell], radii) / leads[class]).sqrt();
            roots[class] = vec![-root, root];
        }
        Self { leads, roots, mixed_class }
    }

    /// The largest degree.
    pub fn degree(&self) -> usize {
        self.roots.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// The value pᵢ(z) of the polynomial of one class, from its factors.
    pub fn value(&self, class: usize, z: f64) -> Wide {
        self.roots[class]
            .iter()
            .fold(self.leads[class].into(), |product, root| product * (z - root))
    }

    /// The class whose polynomial is largest at z.
    pub fn class_at(&self, z: f64) -> usize {
        argmax((0..self.roots.len()).map(|class| self.value(class, z)))
    }

    /// The weights of each monomial in x, for the direction v.
    ///
    /// # Differences
    /// The first inner class's polynomial is subtracted from all of them. The argmax is the same, and
    /// the margin grows from about ξ² to about ξ, relative to the weights.
    ///
    /// # Errors
    /// If `direction` has no length, or the lift is too large for memory.
    pub fn lift(&self, direction: &[f64]) -> Result<LiftedClassifier> {
        let map = Veronese::new(direction.len(), self.degree())?;
        map.check_rows(self.roots.len() as u64)?;
        let powers = map.lift(ArrayView1::from(&unit(direction)?).insert_axis(Axis(0)))?;
        let monomials = map.monomials();
        let mut weights = Array2::zeros((self.roots.len(), map.columns()));
        for (class, mut weights) in weights.rows_mut().into_iter().enumerate() {
            let coefficients = self.relative_coefficients(class);
            for ((weight, monomial), power) in weights.iter_mut().zip(&monomials).zip(&powers) {
                *weight = coefficients[monomial.len()] * orderings(monomial) * power;
            }
        }
        Ok(LiftedClassifier { map, weights })
    }

    /// The coefficients of pᵢ − p₁, lowest power first.
    ///
    /// Two inner polynomials agree to within a factor 1 + O(ξ), so they are subtracted a factor at a
    /// time, where the subtraction is exact: Aa − Bb = (A − B)a + B(a − b).
    fn relative_coefficients(&self, class: usize) -> Vec<f64> {
        let first_class = usize::from(self.mixed_class == 0);
        let own = &self.roots[class];
        let first = &self.roots[first_class];
        let factor = |roots: &[f64], i: usize| roots.get(i).map_or([1.0, 0.0], |root| [-root, 1.0]);
        let times = |p: &[f64], [constant, slope]: [f64; 2]| -> Vec<f64> {
            let lower = [0.0].iter().chain(p);
            p.iter().zip(lower).map(|(same, lower)| same * constant + lower * slope).collect()
        };
        let mut reference = vec![0.0; self.degree() + 1];
        let mut difference = reference.clone();
        reference[0] = self.leads[first_class];
        difference[0] = self.leads[class] - self.leads[first_class];
        for i in 0..self.degree() {
            let (a, b) = (factor(own, i), factor(first, i));
            let change = times(&reference, [a[0] - b[0], a[1] - b[1]]);
            difference =
                times(&difference, a).iter().zip(change).map(|(kept, new)| kept + new).collect();
            reference = times(&reference, b);
        }
        difference
    }
}

impl LiftedClassifier {
    /// The Veronese map V.
    pub fn map(&self) -> &Veronese {
        &self.map
    }

    /// The weights, with those of class i in row i.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        self.weights.view()
    }

    /// The class of each row of lifted features.
    ///
    /// # Panics
    /// If the rows are not lifted by [`map`](Self::map).
    #[track_caller]
    pub fn predict(&self, lifted: ArrayView2<f64>) -> Vec<usize> {
        assert_eq!(lifted.ncols(), self.map.columns(), "the points are not lifted");
        let weights = self.weights.as_slice().expect("the weights are row-major");
        let class = |x: ArrayView1<f64>| argmax(weights.chunks(x.len()).map(|w| inner(x, w)));
        lifted.rows().into_iter().map(class).collect()
    }
}

/// The multinomial coefficient of a sorted list of factors.
fn orderings(monomial: &[usize]) -> f64 {
    let repeats = monomial.chunk_by(|a, b| a == b).flat_map(|run| 1..=run.len());
    repeats
        .zip(1u32..)
        .fold(1.0, |count, (repeat, placed)| count * f64::from(placed) / repeat as f64)
}
