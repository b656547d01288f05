//! A weighted least-squares fit of waves and rules, to which rules can be added.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, Par, Side};
use hardcase_cube::Bits;
use rayon::prelude::*;

use super::rows::{Rows, for_each_row, overlaps};
use super::rule::Rule;
use crate::shapley::greedy::Greedy;
use crate::shapley::waves::{WAVES, Waves};
use crate::signs::sum_of_squares;

/// The first columns of the fit: the sine of each wave, and then the cosine of each.
const SMOOTH: usize = 2 * WAVES;
/// The ridge on those, as a share of the total weight. They are nearly dependent, or even constant.
const RIDGE: f64 = 1e-9;
/// The share of a rule's weight that must be new, beyond the columns before it.
const NEW_SHARE: f64 = 1e-10;
/// A rule must explain this many times the noise: two standard errors.
const SIGNIFICANT: f64 = 4.0;
/// The weight, in rows, by which the gain of a rule is damped, so that one or two rows earn no rule.
const DAMPING: f64 = 3.0;

pub(super) struct Fit<'a> {
    pub(super) rows: &'a Rows,
    pub(super) waves: Waves,
    /// The smooth columns at each row.
    smooth: Vec<[f64; SMOOTH]>,
    pub(super) rules: Vec<Rule>,
    /// The rows at which each rule holds.
    sets: Vec<Vec<u64>>,
    /// The Cholesky factor of the columns' Gram matrix.
    lower: Mat<f64>,
    /// The inner product of each column with the answers.
    products: Vec<f64>,
    coefficients: Vec<f64>,
    pub(super) residuals: Vec<f64>,
}

impl<'a> Fit<'a> {
    /// The fit of `waves` and of `rules`, less any that the others already span.
    pub(super) fn new(rows: &'a Rows, masks: &[Bits], waves: Waves, rules: Vec<Rule>) -> Self {
        let mut smooth = vec![[0.0; SMOOTH]; rows.answers.len()];
        for (mask, &row) in masks.iter().zip(&rows.places) {
            for (at, wave) in waves.at(mask).into_iter().enumerate() {
                (smooth[row][at], smooth[row][WAVES + at]) = (wave.im, wave.re);
                (smooth[row + 1][at], smooth[row + 1][WAVES + at]) = (-wave.im, wave.re);
            }
        }
        let weighted =
            Mat::from_fn(SMOOTH, smooth.len(), |at, row| rows.weights[row / 64] * smooth[row][at]);
        let columns =
            faer::MatRef::from_row_major_slice(smooth.as_flattened(), smooth.len(), SMOOTH);
        let gram = &weighted * columns
            + Mat::<f64>::identity(SMOOTH, SMOOTH) * RIDGE * 2.0 * masks.len() as f64;
        let products = weighted * faer::ColRef::from_slice(&rows.answers);
        let mut fit = Self {
            rows,
            waves,
            smooth,
            rules: Vec::new(),
            sets: Vec::new(),
            lower: gram.llt(Side::Lower).expect("the ridge makes it definite").L().to_owned(),
            products: products.iter().copied().collect(),
            coefficients: Vec::new(),
            residuals: rows.answers.clone(),
        };
        fit.add(rules.len(), rules, 0);
        fit
    }

    /// The weighted mean square of the residuals, for each degree of freedom.
    pub(super) fn noise(&self) -> f64 {
        let words = self.residuals.chunks(64).zip(&self.rows.weights);
        let sum: f64 = words.map(|(residuals, weight)| weight * sum_of_squares(residuals)).sum();
        // Below this, residuals are the rounding errors of the normal equations.
        (sum / (2 * self.rows.places.len() - self.products.len()) as f64).max(1e-18)
    }

    /// Adds the first `forced` of the candidates, and then up to `most` that explain the residuals.
    pub(super) fn add(&mut self, forced: usize, candidates: Vec<Rule>, most: usize) {
        let (rows, old, len) = (self.rows, self.products.len(), candidates.len());
        let sets = Vec::from_par_iter(candidates.par_iter().map(|rule| rule.holds(rows)));
        let all = Vec::from_iter(self.sets.iter().chain(&sets).map(Vec::as_slice));
        // Each candidate's inner products with the answers, and with the columns up to its own.
        let (products, columns): (Vec<f64>, Vec<Vec<f64>>) = (sets.par_iter().enumerate())
            .map(|(at, set)| {
                let (mut product, mut smooth) = (0.0, [0.0; SMOOTH]);
                for_each_row(set, |row| {
                    let weight = rows.weights[row / 64];
                    product += weight * rows.answers[row];
                    smooth
                        .iter_mut()
                        .zip(&self.smooth[row])
                        .for_each(|(sum, x)| *sum += weight * x);
                });
                let others = &all[..=self.sets.len() + at];
                (product, [&smooth[..], &overlaps(set, others, &rows.weights)].concat())
            })
            .unzip();

        // What the old columns span is taken out of the candidates.
        let mut spanned =
            Mat::from_fn(old, len + 1, |i, j| columns.get(j).unwrap_or(&self.products)[i]);
        solve_lower_triangular_in_place(self.lower.as_ref(), spanned.as_mut(), Par::Seq);
        let shared = spanned.transpose() * &spanned;
        let gram =
            Mat::from_fn(len, len, |i, j| columns[i.max(j)][old + i.min(j)] - shared[(i, j)]);
        let greedy = Greedy {
            gram: gram.as_ref(),
            targets: Mat::from_fn(len, 1, |i, _| products[i] - shared[(i, len)]),
            negligible: (0..len).map(|i| NEW_SHARE * columns[i][old + i]).collect(),
            forced,
            most,
            damping: DAMPING,
            least: SIGNIFICANT * self.noise(),
        };
        let (chosen, corner) = greedy.run();

        let size = old + chosen.len();
        self.lower.resize_with(size, size, |i, j| match (i.checked_sub(old), j.checked_sub(old)) {
            (Some(i), Some(j)) => corner[(i, j)],
            (Some(i), None) => spanned[(j, chosen[i])],
            (None, _) => 0.0,
        });
        for at in chosen {
            self.rules.push(candidates[at].clone());
            self.sets.push(sets[at].clone());
            self.products.push(products[at]);
        }
        self.solve();
    }

    fn solve(&mut self) {
        let mut column = Mat::from_fn(self.products.len(), 1, |i, _| self.products[i]);
        solve_lower_triangular_in_place(self.lower.as_ref(), column.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.lower.transpose(), column.as_mut(), Par::Seq);
        let coefficients = column.col_as_slice(0).to_vec();
        for (row, residual) in self.residuals.iter_mut().enumerate() {
            let smooth = self.smooth[row].iter().zip(&coefficients).map(|(x, c)| x * c);
            *residual = self.rows.answers[row] - smooth.sum::<f64>();
        }
        for (set, coefficient) in self.sets.iter().zip(&coefficients[SMOOTH..]) {
            for_each_row(set, |row| self.residuals[row] -= coefficient);
        }
        self.coefficients = coefficients;
    }

    /// The fit at a mask.
    pub(super) fn predict(&self, mask: &Bits) -> f64 {
        let waves = self.waves.at(mask);
        let smooth = waves.map(|wave| wave.im).into_iter().chain(waves.map(|wave| wave.re));
        let columns = smooth.chain(self.rules.iter().map(|rule| f64::from(rule.holds_at(mask))));
        columns.zip(&self.coefficients).map(|(x, coefficient)| x * coefficient).sum()
    }

    /// The Shapley values of each column, one in each row.
    fn values_of_columns(&self) -> Mat<f64> {
        let mut values = Mat::zeros(self.products.len(), self.rows.masks.dim());
        values.as_mut().subrows_mut(0, WAVES).copy_from(&self.waves.values);
        for (at, rule) in self.rules.iter().enumerate() {
            rule.values().for_each(|(input, value)| values[(SMOOTH + at, input)] = value);
        }
        values
    }

    /// The Shapley values of the fit.
    pub(super) fn values(&self) -> Vec<f64> {
        let values =
            self.values_of_columns().transpose() * faer::ColRef::from_slice(&self.coefficients);
        values.iter().copied().collect()
    }

    /// Their variances, if a row of weight 1 has independent noise of variance 1.
    pub(super) fn variances(&self) -> Vec<f64> {
        let mut values = self.values_of_columns();
        solve_lower_triangular_in_place(self.lower.as_ref(), values.as_mut(), Par::Seq);
        (0..values.ncols()).map(|input| sum_of_squares(values.col_as_slice(input))).collect()
    }

    /// The interactions of the fit, in the lower half.
    pub(super) fn interactions(&self) -> Mat<f64> {
        let dim = self.rows.masks.dim();
        let mut pairs = Mat::zeros(dim, dim);
        self.waves.add_interactions(&self.coefficients[WAVES..SMOOTH], &mut pairs);
        for (rule, &coefficient) in self.rules.iter().zip(&self.coefficients[SMOOTH..]) {
            rule.add_interactions(coefficient, &mut pairs);
        }
        pairs
    }
}
