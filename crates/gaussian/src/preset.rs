//! Ready-made instances.

use hardcase_noise::HardCondition;

use crate::{Construction, Instance, Mixtures};

/// Instances that can be sampled, with a number of rows that suits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// A demonstration that is **not hard**. Its lift has only 91 columns, so a generic linear learner
    /// can run on it.
    Linear,
    /// Three labels with separation 0.1, from Equation (1).
    Hard3,
    /// Four labels, from Theorem 6.2: opt is 0.27 and a constant errs with probability 0.73.
    Hard4,
    /// Equation (1) on wide teeth that match 15 moments of the Gaussian exactly.
    Pancakes,
    /// Equation (1) on three nested slabs, which quadratics cut out. Its lift has 1,891 columns, so it is
    /// a linear problem that fits in memory and still has a lower bound.
    Slabs,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 5] =
        [Self::Linear, Self::Hard3, Self::Hard4, Self::Pancakes, Self::Slabs];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Hard3 => "hard3",
            Self::Hard4 => "hard4",
            Self::Pancakes => "pancakes",
            Self::Slabs => "slabs",
        }
    }

    /// The preset with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| preset.name() == name)
    }

    /// Its parameters.
    pub fn instance(self) -> Instance {
        let four_classes = || HardCondition::theorem_6_2(4, 0.02).expect("ζ is in range");
        let pancakes = |nodes, edge, dim| {
            let bases = Mixtures::new(Construction::pancakes(nodes, edge)?)?;
            Instance::with_bases(HardCondition::equation_1(), bases, dim)
        };
        match self {
            Self::Linear => Instance::new(HardCondition::equation_1(), 1.0, 1e-2, 0, 12),
            Self::Hard3 => Instance::new(HardCondition::equation_1(), 1.0, 1e-3, 1, 200),
            Self::Hard4 => Instance::new(four_classes(), 1.0, 3e-4, 2, 200),
            Self::Pancakes => pancakes(8, 1.5, 200),
            Self::Slabs => pancakes(1, 0.3, 60),
        }
        .expect("the presets are valid")
    }

    /// Training rows: enough to learn the controls from.
    pub fn rows(self) -> u64 {
        match self {
            Self::Linear => 20_000,
            Self::Hard3 | Self::Pancakes | Self::Slabs => 50_000,
            Self::Hard4 => 200_000,
        }
    }
}
