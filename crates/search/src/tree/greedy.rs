//! Splits that are judged by their two sides as leaves, with no look further down.

use fearless_simd::Level;

use super::chain::Cut;
use super::frontier::{Places, listed_places};
use super::lists::KeyedRow;
use super::node::Node;
use super::scale::{Cost, Scale, impurity};

/// The best split into two leaves, and the cost of those leaves.
pub(super) fn best_stump(
    node: &Node,
    scale: &Scale,
    min_leaf: usize,
    level: Level,
) -> Option<(Cost, Cut)> {
    let mut best = None;
    for_each_cut(node, &node.plane_counts(level), min_leaf, |cut, left| {
        let right = |g: usize| node.subclasses[g].rows.len() as u32 - left[g];
        let cost = scale.leaf(&node.subclasses, |g| left[g]) + scale.leaf(&node.subclasses, right);
        if best.is_none_or(|best| (cost, cut) < best) {
            best = Some((cost, cut));
        }
    });
    best
}

/// The `count` most promising cuts, best first. The first is the one that CART takes.
///
/// Chains are ranked by the Gini impurity of their best cut. Each chain offers that cut first, then
/// its median cut, then its quartiles, and so on. The list takes the j-th offer of the i-th chain
/// in order of i·j, so that it has both several cuts of the best chains and the best cut of several
/// chains.
pub(super) fn shortlist(node: &Node, count: usize, min_leaf: usize, level: Level) -> Vec<Cut> {
    let counts = node.plane_counts(level);
    let mut purest: Vec<(f64, Cut)> = Vec::new();
    for_each_cut(node, &counts, min_leaf, |cut, left| {
        let right = |g: usize| node.subclasses[g].rows.len() as u32 - left[g];
        let impurity = impurity(&node.subclasses, |g| left[g]) + impurity(&node.subclasses, right);
        match purest.last_mut().filter(|last| last.1.chain == cut.chain) {
            Some(last) if impurity < last.0 => *last = (impurity, cut),
            Some(_) => {}
            None => purest.push((impurity, cut)),
        }
    });
    purest.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let listed = listed_places(node, &counts);
    let mut chains: Vec<Places> = Places::all(node, &listed).collect();
    chains.sort_by_key(|places| places.chain());
    let mut offers = Vec::new();
    for (&(_, best), i) in purest.iter().zip(1..=count) {
        let places = chains[chains.partition_point(|places| places.chain() < best.chain)];
        let mut cuts = vec![best];
        for step in 1..(count / i).min(node.rows) as u32 {
            // Reversing the bits of 1, 2, 3, 4, … gives the fractions 1/2, 1/4, 3/4, 1/8, …
            let left = (node.rows as u64 * u64::from(step.reverse_bits())) >> 32;
            let place = places.at_least((left as usize).max(min_leaf));
            let fits = place.filter(|place| place.left + min_leaf <= node.rows);
            cuts.extend(fits.map(|place| place.cut).filter(|cut| !cuts.contains(cut)));
        }
        offers.extend(cuts.into_iter().zip(1..).map(|(cut, j)| (i * j, j, cut)));
    }
    offers.sort_unstable();
    offers.into_iter().take(count).map(|(_, _, cut)| cut).collect()
}

/// Calls `visit` with each cut that leaves `min_leaf` rows on each side, and its left side's count
/// of each subclass. A chain's cuts come together.
fn for_each_cut(
    node: &Node,
    plane_counts: &[u32],
    min_leaf: usize,
    mut visit: impl FnMut(Cut, &[u32]),
) {
    let sizes = min_leaf..=node.rows - min_leaf;
    for (&cut, left) in node.plane_cuts.iter().zip(plane_counts.chunks(node.subclasses.len())) {
        if sizes.contains(&(left.iter().sum::<u32>() as usize)) {
            visit(cut, left);
        }
    }
    if node.has_only_planes() {
        return;
    }
    let subclass_of = node.subclass_of_rows();
    let mut left = vec![0; node.subclasses.len()];
    for list in &node.thresholds {
        left.fill(0);
        for (pair, size) in list.entries.windows(2).zip(1..) {
            left[subclass_of[pair[0].row as usize] as usize] += 1;
            if pair[0].key != pair[1].key && sizes.contains(&size) {
                visit(Cut { chain: list.chain, key: pair[0].key }, &left);
            }
        }
    }
    let add = |counts: &mut [u32], rows: &[KeyedRow]| {
        rows.iter().for_each(|entry| counts[subclass_of[entry.row as usize] as usize] += 1);
    };
    for list in &node.categories {
        // What a cut with key 0 or 1 sends left beside its category: nothing, or the gaps.
        let mut beside = [(); 2].map(|()| vec![0; left.len()]);
        add(&mut beside[1], list.present_and_gaps().1);
        for (cut, rows) in list.cuts() {
            left.copy_from_slice(&beside[cut.key as usize]);
            add(&mut left, rows);
            if sizes.contains(&(left.iter().sum::<u32>() as usize)) {
                visit(cut, &left);
            }
        }
    }
}
