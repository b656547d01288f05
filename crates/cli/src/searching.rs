//! What the commands that search a concept class share: its arguments, and a view of the progress.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hardcase_cube::{Class, Family};
use hardcase_io::printable;
use hardcase_learn::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::report::{Report, remark};

/// A concept class.
#[derive(clap::Args)]
pub(crate) struct ClassArgs {
    /// The kind of concept
    #[arg(long, value_parser = family_parser())]
    class: Family,
    /// The most columns of a parity or junta, or the depth of a tree [default: any for a parity, else 3]
    #[arg(short)]
    k: Option<usize>,
}

pub(crate) fn family_parser() -> impl TypedValueParser<Value = Family> {
    PossibleValuesParser::new(["parity", "junta", "tree"]).try_map(|name| name.parse::<Family>())
}

impl ClassArgs {
    /// The class, with k no larger than the number of `variables`.
    pub(crate) fn class(&self, variables: usize) -> Class {
        let default = if self.class == Family::Parity { variables } else { 3 };
        Class { family: self.class, k: self.k.unwrap_or(default).min(variables) }
    }
}

/// Adds the first lines of a concept to a report. `--json` has them all.
pub(crate) fn list_rules(report: &mut Report, rules: &[String]) {
    const SHOWN: usize = 32;
    for rule in rules.iter().take(SHOWN) {
        report.line(format_args!("  {}", printable(rule)));
    }
    if rules.len() > SHOWN {
        report.line(format_args!("  … and {} more lines, which --json lists", rules.len() - SHOWN));
    }
}

/// How long a job may take before it says anything.
const PATIENCE: Duration = Duration::from_secs(1);
const STEPS: u64 = 1 << 40;

/// Runs `work`. If its `estimate` on one core is long, that is shown first. A bar appears on a
/// terminal once the work has run for a while, and starts again for each further stage.
pub(crate) fn with_progress<T>(
    class: Class,
    estimate: Duration,
    work: impl FnOnce(Progress) -> T,
) -> T {
    if estimate > PATIENCE {
        let threads = rayon::current_num_threads();
        let time = indicatif::HumanDuration((estimate / threads as u32).max(PATIENCE));
        let bound = if class.family == Family::Tree { "at most about" } else { "about" };
        let noun = if threads == 1 { "thread" } else { "threads" };
        remark(format_args!("Searching every {class}: {bound} {time} on {threads} {noun}"));
    }
    let (start, done, bar) = (Instant::now(), AtomicU64::new(0), OnceLock::new());
    let result = work(&|fraction| {
        let step = (fraction * STEPS as f64) as u64;
        let before = done.fetch_add(step, Relaxed);
        // Most steps are far too small to show.
        if (before + step) >> 30 != before >> 30 && start.elapsed() > PATIENCE {
            let style = || ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left");
            let new_bar =
                || ProgressBar::new(STEPS).with_style(style().expect("the template is valid"));
            bar.get_or_init(new_bar).set_position((before + step) % STEPS);
        }
    });
    bar.get().inspect(|bar| bar.finish_and_clear());
    result
}
