use hardcase_cube::{
    Batch, Bits, Function, KeyedFunction, LazyFunction, Marginal, Probability, Product, Seed,
};

/// By Hoeffding's inequality, independent coins of bias `p` fail this once in 10⁹.
#[track_caller]
fn assert_bias(coins: &Bits, p: f64) {
    let slack = (2e9f64.ln() / (2.0 * coins.len() as f64)).sqrt();
    assert!((coins.mean() - p).abs() <= slack, "{} is not {p} ± {slack}", coins.mean());
}

#[test]
fn coins_have_their_bias() {
    for p in [0.0, 0.05, 0.35, 0.5, 1.0] {
        assert_bias(
            &Bits::biased(1 << 20, Probability::new(p).unwrap(), &mut Seed::new(0).rng()),
            p,
        );
    }
    assert!(Probability::new(f64::NAN).is_err());
}

#[test]
fn a_keyed_function_is_biased_and_independent_of_its_neighbours() {
    let p = 0.35;
    let f = KeyedFunction::new(Probability::new(p).unwrap(), Seed::new(0));
    let mut points = Batch::counting(70, 0..1 << 18);
    let values = f.eval(&points);
    assert_bias(&values, p);
    for i in [18, 63, 64, 69] {
        points.flip(i);
        let mut both = f.eval(&points);
        both &= &values;
        assert_bias(&both, p * p);
        points.flip(i);
    }
    assert_eq!(f.eval(&points.slice(65..200)), values.slice(65..200));
}

#[test]
fn a_lazy_function_never_overwrites_a_value() {
    let points = Batch::counting(2, 0..4);
    let mut f = LazyFunction::new(2);
    let (first, _) = f.eval_or_draw(&points.gather(&[3, 1, 3]), &Bits::from_ones(3, [0]));
    let (second, numbers) = f.eval_or_draw(&points, &Bits::from_ones(4, [1, 2]));
    assert_eq!((first.to_string(), second.to_string()), ("101".into(), "0011".into()));
    assert_eq!((numbers, f.drawn()), (vec![2, 1, 3, 0], 4));
}

#[test]
fn a_product_follows_its_mass_function() {
    let product = Product([0.2, 0.5, 0.9].map(|p| Probability::new(p).unwrap()).to_vec());
    let rows = product.sample(1 << 18, &mut Seed::new(0).rng()).to_rows();
    let mut collision = 0.0;
    for point in Batch::counting(3, 0..8).points() {
        assert_bias(
            &rows.iter().map(|row| *row == point.words()[0]).collect(),
            product.mass(&point),
        );
        collision += product.mass(&point).powi(2);
    }
    assert!((collision - product.collision_probability()).abs() < 1e-15);
}

#[test]
fn sibling_seeds_give_unrelated_streams() {
    let first_bit = |index| Bits::uniform(1, &mut Seed::new(0).child(index).rng()).get(0);
    assert_bias(&(0..1 << 16).map(|i| first_bit(2 * i) == first_bit(2 * i + 1)).collect(), 0.5);
    assert_ne!(Seed::new(0).child(1), Seed::new(1).child(0));
}
