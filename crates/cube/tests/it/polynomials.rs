//! Operations on polynomials against the same operations on their values.

use hardcase_cube::{
    Batch, Bits, Class, Concept, Conjunction, Function, Polynomial, Rules, Seed, Sign,
};

fn functions(dim: usize) -> Vec<Box<dyn Function>> {
    let rng = &mut Seed::new(0).rng();
    let exceptions = vec![Conjunction::new([(1, true), (5, false)]), Conjunction::new([(2, true)])];
    let mut functions: Vec<Box<dyn Function>> = vec![
        Box::new(true),
        Box::new(Conjunction::new([(0, true), (3, false), (dim - 1, true)])),
        Box::new(Conjunction::new([(0, true), (0, false)])),
        Box::new(Concept::Rules(Rules { default: true, exceptions })),
    ];
    for class in [Class::parity(5), Class::junta(7), Class::tree(4)] {
        functions.push(Box::new(class.random(dim, rng).unwrap()));
    }
    functions
}

#[test]
fn a_concept_equals_its_expansion() {
    for len in crate::EDGES {
        let points = Batch::uniform(200, len, &mut Seed::new(1).rng());
        for f in functions(200) {
            let bits = f.eval(&points);
            let polynomial = f.polynomial().unwrap();
            let signs: Vec<f64> = bits.iter().map(|bit| if bit { -1.0 } else { 1.0 }).collect();
            assert_eq!(polynomial.values(&points), signs);
            assert_eq!(Sign(polynomial).eval(&points), bits);
        }
    }
}

#[test]
fn algebra_agrees_with_values_on_the_whole_cube() {
    let cube = Batch::counting(8, 0..256);
    let polynomials: Vec<Polynomial> =
        functions(8).iter().map(|f| f.polynomial().unwrap().affine(0.25, 0.5)).collect();
    for (p, q) in polynomials.iter().flat_map(|p| polynomials.iter().map(move |q| (p, q))) {
        let pointwise = |op: fn(f64, f64) -> f64| -> Vec<f64> {
            p.values(&cube).into_iter().zip(q.values(&cube)).map(|(a, b)| op(a, b)).collect()
        };
        assert_eq!((p - q).values(&cube), pointwise(|a, b| a - b));
        assert_eq!((p * q).values(&cube), pointwise(|a, b| a * b));
        assert_eq!(p.dot(q), pointwise(|a, b| a * b).iter().sum::<f64>() / 256.0);

        let mut moved = cube.clone();
        [1, 7].into_iter().for_each(|i| moved.flip(i));
        assert_eq!(p.shifted(&Bits::from_ones(8, [1, 7])).values(&cube), p.values(&moved));
        let mut fixed = cube.clone();
        let subcube = Conjunction::new([(0, true), (5, false)]);
        subcube.literals().iter().for_each(|&(i, value)| fixed.fix(i, value));
        assert_eq!(p.restricted(&subcube).values(&cube), p.values(&fixed));
    }
}
