//! From a typed table to a tree, and from that tree back to predictions.

use hardcase_search::cube::Class;
use hardcase_search::table::{Column, Table};
use hardcase_search::{CodedTable, Control, Search, Seed, TreeSearch};
use rand::RngExt;

/// The errors that `predict` makes on the training rows must be those that the search counted.
#[test]
fn a_tree_predicts_what_it_counted_under_either_coding() {
    for trial in 0..60 {
        let rng = &mut Seed::new(trial).rng();
        let mut draw = |values: u32| {
            let gaps = [0.0, 0.1][rng.random_range(0..2)];
            Vec::from_iter(
                (0..200)
                    .map(|_| Some(rng.random_range(0..values)).filter(|_| !rng.random_bool(gaps))),
            )
        };
        let words = |codes: Vec<Option<u32>>| {
            Vec::from_iter(codes.into_iter().map(|code| Some(format!("w{}", code?))))
        };
        let features = vec![
            Column::new("two", draw(2)),
            Column::new("three", draw(3)),
            Column::new("many", draw(90)),
            Column::new("either", words(draw(2))),
            Column::new("town", words(draw(6))),
        ];
        let labels = Vec::from_iter(draw(3).into_iter().map(|class| class.unwrap_or(0)));
        let table = Table::new(features, Column::new("class", labels)).unwrap();
        let control = &Control::new();
        for coded in
            [CodedTable::of_values(&table, control), CodedTable::of_codings(&table, control)]
        {
            let found = TreeSearch::new(3).run(&coded.unwrap(), control).unwrap();
            let predicted = found.best().tree.predict(table.features()).unwrap();
            let wrong = predicted.iter().zip(table.labels().indices()).filter(|(a, b)| a != b);
            assert_eq!(wrong.count(), found.best().errors, "{found}");
        }
    }
}

/// One plane of bits for each category would take 600 MB here.
#[test]
fn two_rare_categories_are_found_among_thousands() {
    let rng = &mut Seed::new(0).rng();
    let mut draw = || Vec::from_iter((0..100_000).map(|_| rng.random_range(0..12_000_u32)));
    let (zips, shops) = (draw(), draw());
    let labels =
        Vec::from_iter(zips.iter().zip(&shops).map(|(&zip, &shop)| zip == 77 || shop == 9000));
    let gaps =
        |codes: Vec<u32>| Vec::from_iter(codes.into_iter().map(|code| (code > 0).then_some(code)));
    let features = [("zip", zips), ("shop", shops)]
        .map(|(name, codes)| Column::new(name, gaps(codes)).into_categorical());
    let table = Table::new(features.into(), Column::new("fraud", labels)).unwrap();
    let control = &Control::new();
    let coded = CodedTable::of_values(&table, control).unwrap();

    let found = TreeSearch::new(2).run(&coded, control).unwrap();
    let rules = found.best().tree.rules(&["zip", "shop"], |leaf| leaf.class.to_string());
    let expected = [
        "if zip = 77 then 1",
        "if zip ≠ 77 or missing",
        "  if shop = 9000 then 1",
        "  if shop ≠ 9000 or missing then 0",
    ];
    assert_eq!(rules, expected);
    assert!(Search::new(Class::junta(1)).run(&coded, control).is_err());
}
