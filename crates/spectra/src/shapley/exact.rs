//! Shapley values and interactions by their definitions, from every mask.

use faer::Mat;
use hardcase_core::{Control, Result};
use hardcase_cube::Batch;
use rayon::prelude::*;

use super::diagonal::order_probability;
use super::game::Game;
use super::shares::Estimate;

pub(super) fn enumerate(game: &mut Game, pairs: bool, control: &Control) -> Result<Vec<Estimate>> {
    let dim = game.dim();
    let tables = game.ask(&Batch::counting(dim, 0..1 << dim), &control.stage(0.9))?;
    let estimate = |table: &Vec<f64>| {
        let row = |i: usize| {
            control.check()?;
            let gains = differences(table, i);
            let with = |j| control.check().map(|()| average(&differences(&gains, j)));
            let row = (0..if pairs { i } else { 0 }).map(with).collect::<Result<Vec<_>>>()?;
            Ok((average(&gains), row))
        };
        let (values, rows): (Vec<_>, Vec<_>) =
            (0..dim).into_par_iter().map(row).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let entry = |i: usize, j: usize| rows[i].get(j).copied().unwrap_or_default();
        Ok(Estimate {
            ends: [table[0], table[table.len() - 1]],
            unit: 1.0,
            values,
            errors: vec![0.0; dim],
            held_out: 0,
            interactions: pairs.then(|| Mat::from_fn(dim, dim, entry)),
        })
    };
    tables.iter().map(estimate).collect()
}

/// What input `i` adds to each mask of the others.
fn differences(table: &[f64], i: usize) -> Vec<f64> {
    let mut gains = Vec::with_capacity(table.len() / 2);
    for block in table.chunks(2 << i) {
        let (absent, present) = block.split_at(1 << i);
        gains.extend(present.iter().zip(absent).map(|(with, without)| with - without));
    }
    gains
}

/// The mean of a table over the inputs that come before one more, in a random order.
fn average(table: &[f64]) -> f64 {
    let dim = table.len().ilog2() as usize;
    let weights = Vec::from_iter((0..=dim).map(|size| order_probability(size, dim - size)));
    table.iter().enumerate().map(|(mask, gain)| weights[mask.count_ones() as usize] * gain).sum()
}
