//! Watches a piece of work from a callback, and cancels it half way.

use hardcase_core::{Control, Progress, Result};

fn work(control: &Control) -> Result<()> {
    for _ in 0..10 {
        control.check()?;
        control.advance(0.1);
        if control.done() > 0.45 {
            control.cancel();
        }
    }
    Ok(())
}

fn main() {
    let control = Control::observed_by(|progress| {
        if let Progress::Done(fraction) = progress {
            println!("{:.0}%", 100.0 * fraction);
        }
    });
    println!("{:?}", work(&control).map_err(|error| error.kind()));
}
