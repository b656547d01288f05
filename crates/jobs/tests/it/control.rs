//! Every long job reports its progress, and stops when it is cancelled.

use std::sync::{Arc, Mutex, OnceLock};

use hardcase_jobs::audit::{BuiltIn, Learner};
use hardcase_jobs::cube::{Batch, Bits, Family, KeyedFunction, Probability, Sample};
use hardcase_jobs::generate::{Planted, Preset};
use hardcase_jobs::table::{Reading, Table};
use hardcase_jobs::{
    Audit, Control, ErrorKind, Generate, Progress, Refute, Result, Seed, Source, Spectrum,
};
use tempfile::TempDir;

/// Runs `job` to its end, and then again with a cancellation at its first report.
#[track_caller]
fn check<T>(job: impl Fn(&Control) -> Result<T>) {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&reports);
    let followed = Control::observed_by(move |progress| {
        if let Progress::Done(fraction) = progress {
            log.lock().unwrap().push(fraction);
        }
    });
    job(&followed).unwrap();
    assert!(followed.done() > 0.999, "it ended at {}", followed.done());
    assert!(reports.lock().unwrap().iter().filter(|&&done| done < 0.9).count() >= 4);

    let itself: Arc<OnceLock<Control>> = Arc::default();
    let handle = Arc::downgrade(&itself);
    let cancelled = Control::observed_by(move |progress| {
        if let Progress::Done(_) = progress {
            handle.upgrade().unwrap().get().unwrap().cancel();
        }
    });
    itself.set(cancelled.clone()).unwrap();
    assert_eq!(job(&cancelled).err().map(|error| error.kind()), Some(ErrorKind::Cancelled));
    assert!(cancelled.done() < 0.5, "it went on to {}", cancelled.done());
}

#[test]
fn spectrum_by_enumeration_and_by_queries() {
    let coins = KeyedFunction::new(Probability::HALF, Seed::new(1));
    let job = Spectrum { budget: Some(1 << 20), ..Spectrum::default() };
    for inputs in [20, 100] {
        check(|control| job.run(Source::function(inputs, coins), control));
    }
}

#[test]
fn spectrum_of_a_real_function() {
    let softened = |points: &Batch| {
        Ok(points.points().map(|x| (x.count_ones() as f64 + f64::from(x.get(0))).sqrt()).collect())
    };
    for (inputs, budget) in [(17, 1 << 18), (100, 20_000)] {
        let job = Spectrum { budget: Some(budget), ..Spectrum::default() };
        check(|control| job.run(Source::real(inputs, softened), control));
    }
}

#[test]
fn refute() {
    let rng = &mut Seed::new(0).rng();
    let sample = Sample::new(Batch::uniform(100, 2000, rng), Bits::uniform(2000, rng));
    let table = Table::of_bits(&sample, None, Reading::in_memory("noise"));
    for family in [Family::Parity, Family::Junta, Family::Tree] {
        check(|control| Refute { k: Some(3), ..Refute::new(family) }.run(&table, control));
    }
}

#[test]
fn audit() {
    let job = Audit { inputs: 10, runs: Some(40), ..Audit::new(Learner::BuiltIn(BuiltIn::Erm)) };
    check(|control| job.run(control));
}

#[test]
fn generate_in_memory() {
    check(|control| Generate::new(Preset::Hard3).run(control));
    check(|control| {
        Generate { rows: Some(50_000), ..Generate::new(Planted::new(Family::Junta)) }.run(control)
    });
}

#[test]
fn generate_leaves_nothing_when_it_is_cancelled() {
    let job = Generate { rows: Some(10_000), ..Generate::new(Preset::Hard3) };
    check(|control| {
        let root = TempDir::new().unwrap();
        let result = job.write(&root.path().join("new/set"), false, control);
        assert_eq!(root.path().read_dir().unwrap().count(), usize::from(result.is_ok()));
        result
    });
}

#[test]
fn fit_predict_and_the_noise_jobs() {
    use hardcase_jobs::noise::{Apply, Check, Estimate, Infer, NoiseMatrix, Probabilities};
    use hardcase_jobs::table::{Column, Table};
    use hardcase_jobs::{Fit, Predict};

    let cycle = |name, period: usize, rows: usize| {
        Column::new(name, (0..rows).map(|row| (row % period) as u8).collect::<Vec<_>>())
    };
    let features = vec![cycle("a", 6, 3000), cycle("b", 4, 3000)];
    let table = Table::new(features, cycle("y", 3, 3000)).unwrap();
    check(|control| Fit::default().run(&table, control));
    check(|control| Fit { estimate_noise: true, ..Fit::default() }.run(&table, control));
    check(|control| Infer::default().run(&table, control));
    let even = Probabilities::new(ndarray::Array2::from_elem((300_000, 3), 1.0 / 3.0), None);
    let labels = cycle("y", 3, 300_000);
    check(|control| Infer::default().run_on_probabilities(&labels, &even, control));

    let model = Fit::default().run(&table, &Control::new()).unwrap().model;
    let many = [cycle("a", 6, 6 << 20), cycle("b", 4, 6 << 20)];
    check(|control| Predict::default().run(&model, &many[..], control));
    check(|control| Estimate::new("a", "b").run(&many[..], control));
    check(|control| Apply::new(NoiseMatrix::pair_flip(4, 0.1)?).run(&many[1], control));
    check(|control| Check::default().run(NoiseMatrix::symmetric(60, 0.4)?, control));
}
