//! Follows a long job from a callback, and cancels it from another thread.

use std::thread;
use std::time::{Duration, Instant};

use hardcase_jobs::cube::{KeyedFunction, Probability};
use hardcase_jobs::{Control, Progress, Seed, Source, Spectrum};

fn main() {
    let control = Control::observed_by(|progress| {
        if let Progress::Done(fraction) = progress {
            eprint!("\r{:.1}%", 100.0 * fraction);
        }
    });
    let job = Spectrum { budget: Some(1 << 32), ..Spectrum::default() };
    let coins = KeyedFunction::new(Probability::HALF, Seed::new(1));
    thread::scope(|scope| {
        let running = scope.spawn(|| job.run(Source::function(1000, coins), &control));
        thread::sleep(Duration::from_secs(1));
        control.cancel();
        let cancelled = Instant::now();
        let outcome = running.join().expect("the job does not panic").map(|found| found.queries);
        println!("\n{:?} after {:?}", outcome.map_err(|error| error.kind()), cancelled.elapsed());
    });
}
