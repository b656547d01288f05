//! Random masks, about equally many of each size.

use hardcase_core::Seed;
use hardcase_cube::Bits;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

/// Up to `count` new masks, none of which equals another or its complement. There are fewer only if the
/// cube has no more. The first that is ever drawn is the empty mask.
///
/// Each size holds an equal share of the leverage in Shapley's regression (Musco and Witter, 2025).
/// The sizes take turns, so every run of the masks is spread over them too.
pub(super) fn draw(dim: usize, count: usize, known: &[Bits], seed: Seed) -> Vec<Bits> {
    let rng = &mut seed.rng();
    let cube = 1usize.checked_shl(dim as u32 - 1).unwrap_or(usize::MAX);
    let count = count.min(cube - known.len());
    let mut masks = Vec::from_iter(known.is_empty().then(|| Bits::zeros(dim)));
    let mut seen = FxHashSet::from_iter(known.iter().cloned());
    let (mut sizes, mut inputs) = (Vec::from_iter(1..dim), Vec::from_iter(0..dim));
    while masks.len() < count {
        sizes.shuffle(rng);
        for &size in &sizes {
            let (present, _) = inputs.partial_shuffle(rng, size.min(dim - size));
            let mask = Bits::from_ones(dim, present.iter().copied());
            // Of a mask and its complement, the one that lacks input 0 stands for both.
            let mask = if mask.get(0) { !mask } else { mask };
            if masks.len() < count && seen.insert(mask.clone()) {
                masks.push(mask);
            }
        }
    }
    masks
}
