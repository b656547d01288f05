//! Splits that are judged by their two sides alone.

use fearless_simd::Level;

use super::chain::Cut;
use super::frontier::{Places, plane_places};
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
        let right = |g: usize| node.groups[g].rows.len() as u32 - left[g];
        let cost = scale.leaf(&node.groups, |g| left[g]) + scale.leaf(&node.groups, right);
        if best.is_none_or(|best| (cost, cut) < best) {
            best = Some((cost, cut));
        }
    });
    best
}

/// The `count` most promising cuts, best first. The first is the one that CART takes.
///
/// Chains are ranked by the Gini impurity of their best cut. A chain offers that cut, then its
/// median, its quartiles and so on. The j-th offer of the i-th chain has priority i·j.
pub(super) fn shortlist(node: &Node, count: usize, min_leaf: usize, level: Level) -> Vec<Cut> {
    let counts = node.plane_counts(level);
    let mut purest: Vec<(f64, Cut)> = Vec::new();
    for_each_cut(node, &counts, min_leaf, |cut, left| {
        let right = |g: usize| node.groups[g].rows.len() as u32 - left[g];
        let impurity = impurity(&node.groups, |g| left[g]) + impurity(&node.groups, right);
        match purest.last_mut().filter(|last| last.1.chain == cut.chain) {
            Some(last) if impurity < last.0 => *last = (impurity, cut),
            Some(_) => {}
            None => purest.push((impurity, cut)),
        }
    });
    purest.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let planes = plane_places(node, &counts);
    let mut chains: Vec<Places> = Places::all(node, &planes).collect();
    chains.sort_by_key(|places| places.chain());
    let mut offers = Vec::new();
    for (&(_, best), i) in purest.iter().zip(1..=count) {
        let places = chains[chains.partition_point(|places| places.chain() < best.chain)];
        let mut cuts = vec![best];
        for step in 1..(count / i).min(node.rows) as u32 {
            // Reversed bits give 1/2, 1/4, 3/4, 1/8 and so on.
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
/// of each group. A chain's cuts come together.
fn for_each_cut(
    node: &Node,
    plane_counts: &[u32],
    min_leaf: usize,
    mut visit: impl FnMut(Cut, &[u32]),
) {
    let sizes = min_leaf..=node.rows - min_leaf;
    for (&cut, left) in node.plane_cuts.iter().zip(plane_counts.chunks(node.groups.len())) {
        if sizes.contains(&(left.iter().sum::<u32>() as usize)) {
            visit(cut, left);
        }
    }
    if node.orders.is_empty() {
        return;
    }
    let group_of = node.group_of_rows();
    for order in &node.orders {
        let mut left = vec![0; node.groups.len()];
        for (pair, size) in order.entries.windows(2).zip(1..) {
            left[group_of[pair[0].row as usize] as usize] += 1;
            if pair[0].key != pair[1].key && sizes.contains(&size) {
                visit(Cut { chain: order.chain, key: pair[0].key }, &left);
            }
        }
    }
}
