//! Columns and their codings.

use std::borrow::Cow;

use hardcase_table::{Coding, Column, Values, row_ids};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() }
}

fn cells(column: &Column) -> Vec<Option<f64>> {
    column.numbers().unwrap().iter().map(|&x| (!x.is_nan()).then_some(x)).collect()
}

#[test]
fn a_genotype_is_coded_without_a_copy() {
    let genotypes = vec![0_u8, 2, 1, 2];
    let address = genotypes.as_ptr();
    let column = Column::new("snp", genotypes);
    let coded = Coding::of(&column).unwrap();
    assert!(matches!(coded.codes, Cow::Borrowed(codes) if codes.as_ptr() == address));
    assert!(coded.coding.is_ordered() && coded.coding.missing_level().is_none());
}

#[test]
fn yes_is_one_only_in_a_column_of_truth_values() {
    let categories = |words: &[&str]| Column::new("c", words).categories().unwrap().join(" ");
    assert_eq!(categories(&["yes", "NO", "1.0", "false", "TRUE"]), "NO yes");
    assert_eq!(categories(&["yes", "no", "maybe"]), "maybe no yes");
    assert_eq!(categories(&["b", "10", "+9", "9.0", "B"]), "+9 10 B b");
}

#[test]
fn long_identifiers_stay_distinct() {
    let column = Column::new("id", [1_i64 << 60, (1 << 60) + 1, 1 << 60]);
    assert_eq!(row_ids(3, [&column]), [0, 1, 0]);
}

#[test]
fn declared_categories_are_believed() {
    let names = |names: &[&str]| Vec::from_iter(names.iter().map(|&name| name.to_owned()));
    let known = names(&["1", "1.0", "3.1", "3.10", "NA", "yes"]);
    let column = Column::of_categories("c", known.clone(), vec![0_u8, 1, 2, 3, 4, 5]);
    assert_eq!(column.categories().unwrap(), known);
    assert_eq!(column.select(&[1, 0]).categories().unwrap(), ["1", "1.0"]);
    assert_eq!(column.places_among(&known), [0, 1, 2, 3, 4, 5].map(Some));
    assert_eq!(column.places_among(&names(&["3.1"]))[2..4], [Some(0), None]);
    assert_eq!(Column::new("c", [0.5]).places_among(&names(&["0.50"])), [Some(0)]);
}

#[test]
fn an_infinite_number_has_its_own_level() {
    let column = Column::new("x", [f64::NEG_INFINITY, 1.0, f64::INFINITY]);
    let recoded = Coding::of(&column).unwrap().coding.recode(&column).unwrap();
    assert_eq!((recoded.levels, recoded.unseen), (vec![Some(0), Some(1), Some(2)], 0));
    assert_eq!(
        column.check_finite().unwrap_err().to_string(),
        "row 0, column \"x\": -inf is not a finite number"
    );
}

#[test]
fn codes_may_come_in_any_order() {
    let words = Values::Words(["z", "unused", "a"].map(String::from).to_vec());
    let column = Column::from_codes("c", words, vec![0, 2, u32::MAX, 0]);
    assert_eq!(column.categories().unwrap(), ["a", "z"]);
    assert_eq!((column.bytes().unwrap(), column.missing()), (&[1, 0, 2, 1][..], 1));
}

#[test]
fn the_missing_level_counts_towards_the_limit() {
    let words = |count: usize| (0..count).map(|at| Some(format!("w{at}")));
    let levels = |cells: Vec<_>| Coding::of(&Column::new("c", cells)).map(|c| c.coding.levels());
    assert_eq!(levels(words(256).collect()), Ok(256));
    assert_eq!(levels(words(255).chain([None]).collect()), Ok(256));
    let error = levels(words(256).chain([None]).collect()).unwrap_err();
    assert!(error.to_string().ends_with("it has 257 categories, and the limit is 256"));
}

#[test]
fn cuts_leave_gaps_aside() {
    let column = Column::new("x", (1..=40).map(Some).chain([None; 30]).collect::<Vec<_>>());
    let coded = Coding::of(&column).unwrap();
    assert_eq!(coded.coding.names(), ["(-∞, 10]", "(10, 20]", "(20, 30]", "(30, ∞)", "missing"]);
    assert_eq!([coded.codes[9], coded.codes[10], coded.codes[40]], [0, 1, 4]);
    assert_eq!(coded.coding.condition("x", 4, false), "x is not missing");
}

#[test]
fn unseen_values_are_marked_or_take_the_nearest_number() {
    let recoded = |training: Column, other: Column| {
        let recoded = Coding::of(&training).unwrap().coding.recode(&other).unwrap();
        (recoded.levels, recoded.unseen)
    };
    let towns = Column::new("town", ["Oslo", "Rome"]);
    let others = Column::new("town", [Some("Rome"), Some("ROME"), Some("Bonn"), None]);
    assert_eq!(recoded(towns, others), (vec![Some(1), None, None, None], 3));
    let counts = Column::new("n", [Some(0), Some(1), Some(5), None]);
    let others = Column::new("n", [Some(9), Some(2), Some(1), None]);
    assert_eq!(recoded(counts, others), (vec![Some(2), Some(1), Some(1), Some(3)], 2));
    let answers = Column::new("wet", ["no", "yes"]);
    assert_eq!(recoded(answers, Column::new("wet", [1, 0])), (vec![Some(1), Some(0)], 0));
}

fn number_columns() -> impl Strategy<Value = Vec<Option<f64>>> {
    (prop::sample::select(&[2, 12, 280, 9000][..]), prop::sample::select(&[1.0, 0.1][..]))
        .prop_flat_map(|(values, unit)| {
            let cell = (-3..values).prop_map(move |x| f64::from(x) * unit);
            prop::collection::vec(prop::option::weighted(0.9, cell), 1..900)
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_storage_gives_back_its_cells(given in number_columns()) {
        let column = Column::new("x", given.clone());
        prop_assert_eq!(&cells(&column), &given);
        prop_assert_eq!(column.missing(), given.iter().filter(|cell| cell.is_none()).count());
        prop_assert_eq!(&cells(&column.clone().into_categorical()), &given);

        let odd: Vec<_> = (1..given.len()).step_by(2).collect();
        let kept: Vec<_> = odd.iter().map(|&row| given[row]).collect();
        prop_assert_eq!(cells(&column.select(&odd)), kept);
    }

    #[test]
    fn a_coding_gives_its_own_column_the_same_levels(given in number_columns()) {
        let column = Column::new("x", given);
        let coded = Coding::of(&column).unwrap();
        let recoded = coded.coding.recode(&column).unwrap();
        prop_assert_eq!(recoded.unseen, 0);
        prop_assert!(recoded.levels.iter().copied().eq(coded.codes.iter().copied().map(Some)));
        prop_assert!((0..coded.coding.levels()).all(|level| coded.codes.contains(&(level as u8))));
    }

    #[test]
    fn row_ids_match_a_comparison_of_all_pairs(
        pool in prop::collection::vec(prop::collection::vec(prop::option::weighted(0.9, 0..3), 70), 1..6),
        picks in prop::collection::vec((0..6_usize, 60..90_usize), 1..40),
    ) {
        // Copies of a few long rows, some of which differ only near their end.
        let row = |&(pick, changed): &(usize, usize)| {
            let mut row = pool[pick % pool.len()].clone();
            row.iter_mut().skip(changed).take(1).for_each(|cell| *cell = Some(7));
            row
        };
        let rows: Vec<_> = picks.iter().map(row).collect();
        let column = |at: usize| Column::new("", rows.iter().map(|row| row[at]).collect::<Vec<_>>());
        let columns: Vec<_> = (0..70).map(column).collect();
        let first = |row| rows.iter().position(|other| other == row).unwrap() as u32;
        prop_assert_eq!(row_ids(rows.len(), &columns), rows.iter().map(first).collect::<Vec<_>>());
    }
}
