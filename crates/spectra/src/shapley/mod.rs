//! Shapley values and pair interactions of a game, from a budget of queries.
//!
//! A mask has a 1 for each input that is present. As a point x it has +1 there, and −1 elsewhere.
//! Owen's formula then gives both indices of a polynomial F as integrals along the cube's diagonal:
//!
//! ```text
//! value of i           = ∫ ∂ᵢF(t, …, t) dt        over −1 ≤ t ≤ 1
//! interaction of i, j  = 2 ∫ ∂ᵢ∂ⱼF(t, …, t) dt
//! ```
//!
//! So values depend only on the odd part of a game, (F(x) − F(−x))/2, and interactions only on the
//! even part. That is why every mask is asked together with its complement.

mod diagonal;
mod exact;
mod game;
mod greedy;
mod masks;
mod process;
mod rules;
mod shares;
mod waves;

use hardcase_core::{Control, Error, Result, Risk, Seed};

pub use game::Game;
pub use shares::Shares;

/// How the Shapley values of a [`Game`] are found.
///
/// If the budget holds every mask, they are exact. Otherwise they are those of a model of the
/// answers: a Gaussian process for up to 2,048 queries (or four for each input), and a sum of rules
/// beyond that, in time that is about linear in the budget. Either way they add up to the change from
/// the empty mask to the full one.
///
/// ```
/// use hardcase_query::{Control, Risk};
/// use hardcase_spectra::{Game, ShapleySearch};
///
/// // Inputs 3 and 7 are worth 1 together, and nothing alone.
/// let both = |mask: hardcase_cube::Bits| f64::from(mask.get(3) && mask.get(7));
/// let game = &mut Game::new(40, |masks| Ok(masks.points().map(both).collect()));
/// let found = ShapleySearch::new(256).run(game, Risk::new(0.05)?, &Control::new())?;
/// assert!((found[0].values[3] - 0.5).abs() < 0.01);
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ShapleySearch {
    /// The most queries.
    pub budget: usize,
    /// Whether to find the interaction of each pair too.
    pub pairs: bool,
    /// The seed of the masks.
    pub seed: Seed,
}

impl ShapleySearch {
    /// The most inputs that vary.
    pub const MAX_INPUTS: usize = 1 << 10;
    /// The most queries of an estimate, and of an enumeration.
    pub const MAX_QUERIES: [usize; 2] = [1 << 20, 1 << 24];
    /// The most pairs of masks for the Gaussian process, whose time grows as their cube. Near here the
    /// rules catch up with it on forests.
    const PROCESS_PAIRS: usize = 1 << 10;

    /// Values alone, from this many queries.
    pub fn new(budget: usize) -> Self {
        Self { budget, pairs: false, seed: Seed::default() }
    }

    /// Whether the budget holds every mask of `game`.
    pub fn is_exact(&self, game: &Game) -> bool {
        game.dim() <= Self::MAX_QUERIES[1].ilog2() as usize && 1 << game.dim() <= self.budget
    }

    /// The shares of each output. Each radius is meant to fail with probability `risk`.
    ///
    /// # Errors
    /// A budget below 2, a size past a limit, a failure of the game, an answer that is not a finite
    /// number, or cancellation.
    pub fn run(&self, game: &mut Game, risk: Risk, control: &Control) -> Result<Vec<Shares>> {
        let (dim, pairs) = (game.dim(), self.budget / 2);
        let _span = tracing::debug_span!("Shapley values", dim, self.budget).entered();
        let estimates = if pairs == 0 {
            return Err(Error::out_of_range("the budget", "2 or more", self.budget));
        } else if self.pairs && game.inputs() > Self::MAX_INPUTS {
            let most = Self::MAX_INPUTS;
            return Err(Error::limit(format!("interactions are found for at most {most} inputs")));
        } else if self.is_exact(game) {
            exact::enumerate(game, self.pairs, control)?
        } else if dim > Self::MAX_INPUTS {
            let most = Self::MAX_INPUTS;
            return Err(Error::limit(format!("{dim} inputs vary, and the limit is {most}")));
        } else if self.budget > Self::MAX_QUERIES[0] {
            let [most, exact] = Self::MAX_QUERIES;
            return Err(Error::limit(format!(
                "the budget may be at most {most}, or {exact} if that holds every mask"
            )));
        } else if pairs <= Self::PROCESS_PAIRS.max(2 * dim) {
            process::estimate(game, pairs, self.pairs, self.seed, control)?
        } else {
            rules::estimate(game, pairs, self.pairs, self.seed, control)?
        };
        Ok(estimates.into_iter().map(|estimate| estimate.shares(game, risk)).collect())
    }
}
