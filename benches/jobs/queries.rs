//! Spectra from membership queries, and the circuits that answer them.

use anyhow::Result;
use hardcase_cube::{Batch, Circuit, Class, Concept, Function, Polynomial, Seed, Tree};
use hardcase_query::{BlackBox, Control, Risk};
use hardcase_spectra::{Analysis, Budget, RealBox, SparseSpectrum};
use ndarray::Array1;
use rand::RngExt;

use crate::harness::{Bench, Peer};

const CODED: Peer = Peer {
    name: "sparse-transform, told the degree",
    function: "queries.fewest_queries",
    target: 100.0,
    tolerance: 1e-6,
};
const PLAIN: Peer =
    Peer { name: "sparse-transform", function: "queries.least_time", target: 2.0, ..CODED };

pub(crate) fn jobs(bench: &mut Bench) -> Result<()> {
    for (dim, peer, variant) in
        [(64, Peer { target: 20.0, ..CODED }, ""), (256, CODED, ""), (256, PLAIN, ", uncoded peer")]
    {
        bench.job(
            &format!("spectrum from queries, depth-5 tree, n = {dim}{variant}"),
            Some(peer),
            |job| {
                let Concept::Tree(tree) = Class::tree(5).random(dim, &mut Seed::new(0).rng())?
                else {
                    unreachable!("the class is of trees")
                };
                let mut heap = Array1::zeros(64);
                heap[0] = dim as i64;
                in_heap_order(&tree, 1, &mut heap);
                job.share("tree", &heap)?;
                // Our time includes the oracle's and the verification. The peer's leaves both out.
                job.time(
                    || {
                        SparseSpectrum::recover(
                            &mut BlackBox::new(dim, &tree),
                            1 << 20,
                            0,
                            Seed::new(1),
                            &Control::new(),
                        )
                    },
                    |found| {
                        let found = found.expect("a tree cannot fail").polynomial;
                        let weight = |set: &[usize]| {
                            set.iter().map(|i| (i + 1) * (i + 1)).sum::<usize>() % 1021
                        };
                        let checksum =
                            found.terms().map(|(set, value)| value * weight(set) as f64).sum();
                        vec![found.sparsity() as f64, checksum]
                    },
                )
            },
        )?;
    }
    for budget in [4000, 1 << 16] {
        bench.job(
            &format!("spectrum of a real function, n = 64, {budget} queries"),
            None,
            |job| {
                let score: Polynomial =
                    (0..64).map(|i| (vec![i], 1.0 / (i as f64 + 1.0))).collect();
                let unit =
                    |points: &Batch| Ok(score.values(points).into_iter().map(f64::tanh).collect());
                let risk = Risk::new(0.01)?;
                job.time(
                    || {
                        let function = &mut RealBox::new(64, unit);
                        let budget = Budget::real(Some(budget));
                        Analysis::of_real(
                            function,
                            budget,
                            0.0,
                            risk,
                            Seed::new(1),
                            &Control::new(),
                        )
                    },
                    |found| vec![found.expect("the function cannot fail").r_squared],
                )
            },
        )?;
    }
    for (gates, points) in [(10_000, 1 << 20), (1_000_000, 1 << 14)] {
        bench.job(&format!("circuit of {gates} gates on {points} points"), None, |job| {
            let rng = &mut Seed::new(0).rng();
            // Each gate reads the one before, so that all count, and one of the last 4,096 nodes.
            let gate = |node: u32| {
                [2 * node - 1, rng.random_range(2 * node.saturating_sub(4096)..2 * node)]
            };
            let list: Vec<_> = (257..257 + gates).map(gate).collect();
            let circuit = Circuit::new(256, &list, 2 * (256 + gates))?;
            let points = Batch::uniform(256, points, rng);
            job.time(|| circuit.eval(&points), |values| vec![values.count_ones() as f64])
        })?;
    }
    Ok(())
}

/// Node j has the children 2j and 2j + 1. It holds a variable, or at a leaf ±1.
fn in_heap_order(tree: &Tree, node: usize, heap: &mut Array1<i64>) {
    match tree {
        Tree::Leaf(value) => heap[node] = if *value { -1 } else { 1 },
        Tree::Split(variable, sides) => {
            heap[node] = *variable as i64;
            sides.iter().zip(2 * node..).for_each(|(side, child)| in_heap_order(side, child, heap));
        }
    }
}
