//! The cuts of a node that may still be its best root. They are kept as *stretches*: runs of
//! consecutive cuts of one chain.
//!
//! Let L(t) and R(t) be the least costs of the left and right subtrees of the cut that sends t rows
//! left. Adding a row never lowers a least cost, and raises it by at most some W. So for a < t < b,
//!
//! ```text
//! L(t) + R(t) ≥ L(a) + R(b)
//! L(t) + R(t) ≥ L(a) + R(a) − W·(t − a)
//! L(t) + R(t) ≥ L(b) + R(b) − W·(b − t)
//! ```
//!
//! and bisection rules out most cuts unseen. These are the bounds of ConTree (Briţa, van der
//! Linden and Demirović, arXiv 2501.07903).

use super::chain::Cut;
use super::lists::ThresholdList;
use super::node::Node;
use super::scale::Cost;

/// A cut, and how many rows it sends left.
#[derive(Clone, Copy, Debug)]
pub(super) struct SizedCut {
    pub(super) cut: Cut,
    pub(super) left: usize,
}

/// The cuts of one chain in one node.
#[derive(Clone, Copy)]
pub(super) enum Places<'a> {
    Listed(&'a [SizedCut]),
    Sorted(&'a ThresholdList),
}

impl<'a> Places<'a> {
    /// The cuts of every chain, given the node's [`listed_places`].
    pub(super) fn all(node: &'a Node, listed: &'a [SizedCut]) -> impl Iterator<Item = Self> {
        let listed = listed.chunk_by(|a, b| a.cut.chain == b.cut.chain).map(Self::Listed);
        listed.chain(node.thresholds.iter().map(Self::Sorted))
    }

    pub(super) fn chain(self) -> u32 {
        match self {
            Self::Listed(places) => places[0].cut.chain,
            Self::Sorted(list) => list.chain,
        }
    }

    /// The first cut that sends at least `left` rows left, where 0 < `left` ≤ the rows.
    pub(super) fn at_least(self, left: usize) -> Option<SizedCut> {
        match self {
            Self::Listed(places) => places.get(places.partition_point(|p| p.left < left)).copied(),
            Self::Sorted(list) => {
                let key = list.entries[left - 1].key;
                let place =
                    SizedCut { cut: Cut { chain: list.chain, key }, left: list.rows_up_to(key) };
                (place.left < list.entries.len()).then_some(place)
            }
        }
    }

    /// The last cut that sends at most `left` rows left, where `left` < the rows.
    fn at_most(self, left: usize) -> Option<SizedCut> {
        match self {
            Self::Listed(places) => {
                places[..places.partition_point(|p| p.left <= left)].last().copied()
            }
            Self::Sorted(list) => match list.rows_up_to(list.entries[left].key.checked_sub(1)?) {
                0 => None,
                left => self.at_least(left),
            },
        }
    }
}

/// The place of each cut that is not in a list of thresholds, given the [`Node::plane_counts`].
pub(super) fn listed_places(node: &Node, counts: &[u32]) -> Vec<SizedCut> {
    let sizes =
        counts.chunks(node.subclasses.len()).map(|counts| counts.iter().sum::<u32>() as usize);
    let mut places = Vec::from_iter(
        node.plane_cuts.iter().zip(sizes).map(|(&cut, left)| SizedCut { cut, left }),
    );
    for list in &node.categories {
        let gaps = list.present_and_gaps().1.len();
        places.extend(
            list.cuts()
                .map(|(cut, rows)| SizedCut { cut, left: rows.len() + cut.key as usize * gaps }),
        );
    }
    places
}

/// A cut to try.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick {
    pub(super) place: SizedCut,
    /// Its costs will serve as bounds for the cuts that differ from it by at most this many rows.
    pub(super) reach: usize,
}

impl Pick {
    /// The least leaf size to solve this cut with, so that its costs are lower bounds for the cuts
    /// within reach. A tree of one of those has leaves of `min_leaf` rows, and at most `reach` of
    /// them change sides under this cut.
    pub(super) fn relaxed(&self, min_leaf: usize) -> usize {
        min_leaf.saturating_sub(self.reach).max(1)
    }
}

/// A cut that has been tried, with lower bounds on the costs of its left and right subtrees.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tried {
    pub(super) left: usize,
    pub(super) costs: [Cost; 2],
}

/// The cuts from `first` to `last` of one chain, which lie between two tried cuts.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    places: Places<'a>,
    pub(super) below: Tried,
    pub(super) above: Tried,
    pub(super) first: SizedCut,
    pub(super) last: SizedCut,
}

impl<'a> Stretch<'a> {
    /// All of a chain's cuts that leave `min_leaf` of the `rows` on each side. No subtree on all
    /// the rows costs less than `unsplit`.
    pub(super) fn whole(
        places: Places<'a>,
        rows: usize,
        min_leaf: usize,
        unsplit: Cost,
    ) -> Option<Self> {
        let below = Tried { left: 0, costs: [0, unsplit] };
        let above = Tried { left: rows, costs: [unsplit, 0] };
        Self::within(places, [below, above], min_leaf, rows - min_leaf)
    }

    fn within(
        places: Places<'a>,
        [below, above]: [Tried; 2],
        least: usize,
        most: usize,
    ) -> Option<Self> {
        if least > most {
            return None;
        }
        let first = places.at_least(least).filter(|first| first.left <= most)?;
        let last = places.at_most(most)?;
        Some(Self { places, below, above, first, last })
    }

    /// The cuts of the stretch whose two subtrees may still cost less than `limit` together, by the
    /// three bounds above. `per_row` is W.
    pub(super) fn trimmed(self, limit: Cost, per_row: Cost) -> Option<Self> {
        let Self { places, below, above, first, last } = self;
        if below.costs[0] + above.costs[1] >= limit {
            return None;
        }
        let least_distance = |tried: Tried| {
            let excess = tried.costs[0] + tried.costs[1] - limit;
            (excess.max(0) / per_row) as usize + 1
        };
        let least = first.left.max(below.left + least_distance(below));
        let most = last.left.min(above.left.saturating_sub(least_distance(above)));
        if (least, most) == (first.left, last.left) {
            return Some(self);
        }
        Self::within(places, [below, above], least, most)
    }

    /// Adds to `picks` up to `count` cuts, evenly spaced and in order.
    pub(super) fn spread(&self, count: usize, picks: &mut Vec<Pick>) {
        let start = picks.len();
        let mut previous = self.first.left;
        for i in 1..=count {
            let place = self.at(i, count + 1);
            match picks[start..].last_mut() {
                Some(_) if place.left == previous => continue,
                Some(last) => last.reach = last.reach.max(place.left - previous),
                None => {}
            }
            picks.push(Pick { place, reach: place.left - previous });
            previous = place.left;
        }
        if let Some(last) = picks[start..].last_mut() {
            last.reach = last.reach.max(self.last.left - previous);
        }
    }

    pub(super) fn middle(&self) -> Pick {
        let place = self.at(1, 2);
        Pick { place, reach: (place.left - self.first.left).max(self.last.left - place.left) }
    }

    /// The first cut that is at least `part` in `whole` of the way along.
    fn at(&self, part: usize, whole: usize) -> SizedCut {
        match self.width() * part / whole {
            0 => self.first,
            offset => self.places.at_least(self.first.left + offset).unwrap_or(self.last),
        }
    }

    /// How many more rows the stretch's last cut sends left than its first.
    pub(super) fn width(&self) -> usize {
        self.last.left - self.first.left
    }

    /// The shorter stretches that remain between these `tried` cuts, which are in order.
    pub(super) fn around(self, tried: &[Tried]) -> impl Iterator<Item = Self> {
        (0..=tried.len()).filter_map(move |i| {
            let below = if i == 0 { self.below } else { tried[i - 1] };
            let above = tried.get(i).copied().unwrap_or(self.above);
            let least = self.first.left.max(below.left + 1);
            Self::within(self.places, [below, above], least, self.last.left.min(above.left - 1))
        })
    }

    /// The sum of the costs of the two tried cuts around it. A stretch between two good cuts is
    /// likely to hold a good cut, and so is searched early.
    pub(super) fn cost_at_ends(&self) -> Cost {
        self.below.costs.iter().chain(&self.above.costs).sum()
    }
}
