use hardcase_query::cube::{Batch, Parity, Probability, Sample, Seed, Uniform};
use hardcase_query::{
    Cost, ErrorKind, ExampleOracle, MembershipOracle, Metered, NoisyExamples, Rate, Risk, Target,
};

fn noisy_parity() -> NoisyExamples<Uniform, Parity> {
    NoisyExamples::new(
        Uniform(65),
        Parity::new([0, 64], false),
        Probability::new(0.2).unwrap(),
        Seed::new(0),
    )
}

#[test]
fn examples_do_not_depend_on_the_batch_size() {
    let mut oracle = noisy_parity();
    let parts = [0, 1, 63, 4032, 65, 9000].map(|count| oracle.draw(count).unwrap());
    let joined = Sample::concat(65, &parts);
    assert_eq!(joined, noisy_parity().draw(joined.len()).unwrap());
}

/// False-alarm rate 10⁻⁹.
#[test]
fn labels_flip_at_the_noise_rate() {
    let sample = noisy_parity().draw(200_000).unwrap();
    let flips = Rate { hits: sample.errors(&Parity::new([0, 64], false)), trials: sample.len() };
    assert!(flips.interval(Risk::new(1e-9).unwrap()).contains(&0.2));
}

#[test]
fn a_refused_batch_costs_nothing() {
    let budget = Cost { examples: 10, queries: 5 };
    let mut oracle = Metered::with_budget(Target::new(Uniform(3), true, Seed::new(0)), budget);
    oracle.draw(7).unwrap();
    oracle.query(&Batch::zeros(3, 0)).unwrap();
    assert_eq!(oracle.draw(4).unwrap_err().kind(), ErrorKind::OverBudget);
    assert_eq!(oracle.query(&Batch::zeros(3, 6)).unwrap_err().kind(), ErrorKind::OverBudget);
    assert_eq!(oracle.spent(), Cost { examples: 7, queries: 0 });
    oracle.draw(3).unwrap();
    oracle.query(&Batch::zeros(3, 5)).unwrap();
    assert_eq!(oracle.spent(), budget);
}

#[test]
fn an_enormous_draw_is_refused() {
    assert_eq!(noisy_parity().draw(usize::MAX).unwrap_err().kind(), ErrorKind::Limit);
}
