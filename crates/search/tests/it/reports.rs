//! Each report makes a short snapshot, as text and as JSON.

use hardcase_search::cube::{Batch, Class, Parity, Sample};
use hardcase_search::{Control, Objective, Risk, Search, Seed, SignificanceTest, TreeSearch};

fn xor_of_two() -> Sample {
    Sample::labelled_by(Batch::counting(6, 0..64), &Parity::new([1, 4], false))
}

#[test]
fn the_best_concept_and_the_best_tree() {
    let control = &Control::new();
    let best = Search::new(Class::parity(3)).best(&xor_of_two(), control).unwrap();
    let trees = TreeSearch::new(2).run(&xor_of_two().into(), control).unwrap();
    insta::assert_snapshot!(format!("{best}\n\n{trees}"));
}

#[test]
fn a_significance_test() {
    let search = Search { objective: Objective::Association, ..Search::new(Class::parity(2)) };
    let test = SignificanceTest::new(search, Risk::constant(0.01), Seed::new(0));
    let found = test.run(&xor_of_two().into(), &Control::new()).unwrap();
    insta::assert_snapshot!(found);
    let json = serde_json::to_value(&found).unwrap();
    assert_eq!(json["findings"][0]["columns"], serde_json::json!([1, 4]));
    assert_eq!(json["p_value"], found.p_value.get());
}
