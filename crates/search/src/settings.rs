//! What a search is asked for.

use std::time::Duration;

use fearless_simd::Level;
use hardcase_core::{Control, Error, Forecast, Result, Seed, Shard};
use hardcase_cube::{Class, Family};

use crate::objective::Objective;
use crate::table::CodedTable;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) class: Class,
    pub(crate) objective: Objective,
    pub(crate) top: usize,
    pub(crate) shard: Shard,
    pub(crate) time_limit: Option<Duration>,
    /// The seed of a sampled search, unless there is to be none.
    pub(crate) sampling: Option<Seed>,
    pub(crate) instruction_set: Level,
}

impl Settings {
    pub(crate) const MAX_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
    pub(crate) const MAX_TOP: usize = 100_000;
    const MAX_SHARDS: usize = 100_000;

    pub(crate) fn new(class: Class) -> Self {
        Self {
            class,
            objective: Objective::Errors,
            top: 1,
            shard: Shard::WHOLE,
            time_limit: None,
            sampling: Some(Seed::default()),
            instruction_set: Level::new(),
        }
    }

    pub(crate) fn with_k(self, k: usize) -> Self {
        Self { class: Class { k, ..self.class }, ..self }
    }

    /// Refuses what does not apply.
    pub(crate) fn check(&self, table: &CodedTable) -> Result<()> {
        if !(1..=Self::MAX_TOP).contains(&self.top) {
            let range = format_args!("from 1 to {}", Self::MAX_TOP);
            return Err(Error::out_of_range("the number of concepts", range, self.top));
        }
        if self.shard.count() > Self::MAX_SHARDS {
            let range = format_args!("at most {}", Self::MAX_SHARDS);
            return Err(Error::out_of_range("the number of shards", range, self.shard.count()));
        }
        match self.class.family {
            Family::Parity | Family::Junta if self.time_limit.is_some() => {
                Err(Error::parameter("only a search for trees can stop early")
                    .with_hint("time_limit", "does not apply"))
            }
            Family::Tree if self.shard != Shard::WHOLE => {
                Err(Error::parameter("only parity and junta searches have shards"))
            }
            Family::Parity if table.classes() > 2 => {
                let cause =
                    format!("a parity tells two classes apart, and there are {}", table.classes());
                Err(Error::data(cause).with_hint("class", "junta or tree takes any number"))
            }
            _ => Ok(()),
        }
    }

    /// How many things a set picks from: variables for a parity, and columns for a junta.
    pub(crate) fn choices(&self, table: &CodedTable) -> usize {
        if self.class.family == Family::Parity { table.variables() } else { table.columns() }
    }

    pub(crate) fn announce(&self, seconds: f64, control: &Control) {
        let task = &format!("Searching every {}", self.class);
        control.announce(Forecast {
            task,
            time: Duration::from_secs_f64(seconds),
            is_upper_bound: false,
        });
    }
}
