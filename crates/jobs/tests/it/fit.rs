//! Fitting a linear model, and predicting with it.

use hardcase_io::{Input, TableFile, TableOptions};
use hardcase_jobs::fit::Fitted;
use hardcase_jobs::table::{Column, Columns, Table};
use hardcase_jobs::{Control, Fit, Predict, Seed};
use rand::RngExt;

fn fit(features: Vec<Column>, labels: Column) -> Fitted {
    let job = Fit { weights: true, ..Fit::default() };
    job.run(&Table::new(features, labels).unwrap(), &Control::new()).unwrap()
}

fn probabilities(fitted: &Fitted, columns: Vec<Column>) -> Vec<f64> {
    let found = Predict { probabilities: true }.run(&fitted.model, columns, &Control::new());
    found.unwrap().probabilities.unwrap()
}

#[test]
fn sparse_indicators_give_the_fit_of_those_that_are_written_out() {
    let mut rng = Seed::new(0).rng();
    let mut draw = |values| (0..900).map(|_| rng.random_range(0..values)).collect::<Vec<usize>>();
    let [towns, trades, sizes, coins] = [12, 30, 50, 4].map(&mut draw);
    let class = |row: usize| (towns[row] % 3 + usize::from(sizes[row] > 30) + coins[row] / 3) % 3;
    let labels = Column::new("y", (0..900).map(class).collect::<Vec<_>>());

    let size = Column::new("size", sizes.clone());
    let worded = |name, cells: &[usize]| Column::new(name, cells).into_categorical();
    let sparse = vec![worded("town", &towns), size.clone(), worded("trade", &trades)];
    let mut dense = vec![size];
    for (name, cells, values) in [("town", &towns, 12), ("trade", &trades, 30)] {
        let indicator = |value| {
            Column::new(
                format!("{name} = {value}"),
                cells.iter().map(|&x| u8::from(x == value)).collect::<Vec<_>>(),
            )
        };
        dense.extend((0..values).map(indicator));
    }
    // The default penalty measures the correlations only of columns that are written out.
    let job = Fit { ridge: Some(1e-3), weights: true, ..Fit::default() };
    let tables =
        [&sparse, &dense].map(|features| Table::new(features.clone(), labels.clone()).unwrap());
    let fits = tables.map(|table| job.run(&table, &Control::new()).unwrap());
    assert!((fits[0].loss - fits[1].loss).abs() < 1e-6);
    assert_eq!(fits[0].weights.as_ref().unwrap().names, fits[1].weights.as_ref().unwrap().names);
    let pairs = probabilities(&fits[0], sparse).into_iter().zip(probabilities(&fits[1], dense));
    assert!(pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max) < 2e-3);
}

#[test]
fn a_gap_can_predict_and_the_weights_give_the_probabilities() {
    let doses: Vec<_> = (0..300).map(|row| (row % 3 > 0).then_some(f64::from(row % 7))).collect();
    let labels: Vec<_> = doses.iter().map(Option::is_none).collect();
    let fitted = fit(vec![Column::new("dose", doses)], Column::new("y", labels));
    assert_eq!(fitted.agreement, 1.0);

    let weights = fitted.weights.as_ref().unwrap();
    assert_eq!(weights.names, ["dose", "dose is missing"]);
    let score = |class: usize| weights.intercepts[class] + 2.5 * weights.values[0][class];
    let found = probabilities(&fitted, vec![Column::new("dose", [2.5])]);
    assert!((found[1] - 1.0 / (1.0 + (score(0) - score(1)).exp())).abs() < 1e-12);
}

#[test]
fn what_is_new_to_a_model_favours_no_class() {
    let sides = Column::new("side", ["left", "right"].repeat(50));
    let sizes = Column::new("size", [100, 102].repeat(50));
    let fitted = fit(vec![sides, sizes], Column::new("y", [0, 1].repeat(50)));
    let new = vec![Column::new("side", [Some("up"), None]), Column::new("size", [f64::NAN; 2])];
    let found = Predict { probabilities: true }.run(&fitted.model, new, &Control::new()).unwrap();
    assert!(found.probabilities.as_ref().unwrap().iter().all(|p| (p - 0.5).abs() < 1e-3));
    assert!(found.input.to_string().contains("4 cells with a gap or value that is new"));
    assert!(found.to_string().starts_with("0,1\n0."));
}

#[test]
fn a_model_remembers_what_stood_for_a_gap() {
    let text = format!("x,y\n{}", "1,low\n2,low\n8,high\n9,high\n-9,high\n".repeat(20));
    let input = || Input::from_bytes("t", &*text).unwrap();
    let options = TableOptions { missing: vec!["-9".into()], ..TableOptions::default() };
    let table = Table::read(TableFile { input: input(), options }, &Columns::default()).unwrap();
    let model = Fit::default().run(&table, &Control::new()).unwrap().model;
    let found = Predict::default().run(&model, input(), &Control::new()).unwrap();
    assert_eq!(found.indices, table.labels().indices());
}

#[test]
fn a_category_in_another_case_is_new_and_a_whole_column_of_them_warns() {
    let letters = |cells: &[&str]| vec![Column::new("letter", cells)];
    let fitted = fit(letters(&["a", "b", "c"].repeat(30)), Column::new("y", [0, 1, 2].repeat(30)));
    let job = Predict { probabilities: true };
    let predict = |cells| job.run(&fitted.model, letters(cells), &Control::new()).unwrap();

    let capitals = predict(&["A", "B", "C"]);
    assert_eq!(capitals.probabilities, predict(&["x", "y", "z"]).probabilities);
    assert!(capitals.input.to_string().contains("3 cells with a gap or value that is new"));
    assert!(capitals.warning.unwrap().starts_with("every cell of \"letter\" is new"));
    let mixed = predict(&["A", "b", "C"]);
    assert!(mixed.input.to_string().contains("2 cells") && mixed.warning.is_none());
}

#[test]
fn truth_values_match_however_they_are_spelled() {
    let smokes = Column::new("smokes", ["no", "yes"].repeat(30));
    let model = fit(vec![smokes], Column::new("y", [0, 1].repeat(30))).model;
    for column in [Column::new("smokes", ["FALSE", "Yes"]), Column::new("smokes", [0, 1])] {
        let found = Predict::default().run(&model, vec![column], &Control::new()).unwrap();
        assert_eq!((found.indices, found.warning), (vec![0, 1], None));
    }
}

#[test]
fn an_outlier_is_reported_and_does_not_move_what_fills_a_gap() {
    let mut sizes = [100.0, 102.0].repeat(500);
    sizes[0] = 1e9;
    let fitted = fit(vec![Column::new("size", sizes)], Column::new("y", [0, 1].repeat(500)));
    assert!(fitted.converged && fitted.agreement == 0.999);
    assert!(fitted.to_string().contains("gave less weight to 1 row with"));
    let [gap, middle] =
        [f64::NAN, 101.001].map(|size| probabilities(&fitted, vec![Column::new("size", [size])]));
    assert!((gap[0] - middle[0]).abs() < 1e-3, "{gap:?} against {middle:?}");
}
