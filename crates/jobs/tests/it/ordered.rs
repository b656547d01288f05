//! Ordered values keep their order in every learner, and in its model.

use hardcase_cube::Family;
use hardcase_io::{Input, ModelFile};
use hardcase_jobs::table::{Column, Columns, Scale, Table};
use hardcase_jobs::{Control, Fit, Learn, Model, Predict};

const DAY: i64 = 86_400_000_000_000;

/// Makes a column in which each cell stands for one of these steps, from 0 to 99.
type Spelling = fn(&[i64]) -> Column;

fn text(steps: &[i64], spell: fn(i64) -> String) -> Column {
    Column::new("x", Vec::from_iter(steps.iter().map(|&step| spell(step))))
}

/// Each type, and how it spells step 48.
const TYPES: [(Spelling, &str); 8] = [
    (
        |steps| Column::of_times("x", Scale::Date, DAY, steps.iter().map(|&day| Some(day))),
        "1970-02-18",
    ),
    (
        |steps| Column::of_times("x", Scale::Duration, 1, steps.iter().map(|&x| Some(x))),
        "0 days 00:00:00.000000048",
    ),
    (
        |steps| Column::new("x", Vec::from_iter(steps.iter().map(|step| (1 << 62) + step))),
        "4611686018427387952",
    ),
    (|steps| text(steps, |step| format!("{}/{}/2024", 1 + step % 25, 1 + step / 25)), "24/2/2024"),
    (|steps| text(steps, |step| format!("{}:{:02}", 8 + step / 25, step % 25)), "9:23"),
    (
        |steps| text(steps, |step| format!("1{}{step:02}", "0".repeat(28))),
        "1000000000000000000000000000048",
    ),
    (
        |steps| {
            text(steps, |step| format!("2024-01-01T12:00{:+03}:{:02}", -1 - step / 50, step % 50))
        },
        "2024-01-01T12:00-01:48",
    ),
    (
        |steps| {
            let names = (0..100).map(|step| format!("grade {}", 100 - step)).collect();
            Column::of_ranks("x", names, Vec::from_iter(steps.iter().map(|&step| step as u8)))
        },
        "grade 52",
    ),
];

/// The even steps, of class 1 from step 50 on.
fn training(spelling: Spelling) -> Table {
    let steps = Vec::from_iter((0..200).map(|row| row % 50 * 2));
    let labels = Vec::from_iter(steps.iter().map(|&step| step >= 50));
    Table::new(vec![spelling(&steps)], Column::new("y", labels)).unwrap()
}

/// The predictions of `model` after it has been saved and read again.
fn predicted(model: &Model, column: Column) -> Vec<usize> {
    let saved = Input::from_bytes("model", ModelFile::to_bytes(model).unwrap()).unwrap();
    let model = Model::read(saved).unwrap();
    Predict::default().run(&model, vec![column], &Control::new()).unwrap().indices
}

/// The report and the model of the best concept that reads one column.
fn learn(family: Family, table: &Table) -> (String, Model) {
    let found = Learn { k: Some(1), ..Learn::new(family) }.run(table, &Control::new()).unwrap();
    (found.to_string(), found.model)
}

#[test]
fn a_stump_names_the_value_as_it_was_written_and_places_new_ones() {
    for (spelling, name) in TYPES {
        let (report, model) = learn(Family::Tree, &training(spelling));
        assert!(report.contains(&format!("if x ≤ {name} then false")), "{report}");
        assert_eq!(predicted(&model, spelling(&[1, 47, 48, 49, 99])), [0, 0, 0, 1, 1], "{name}");
    }
}

#[test]
fn cuts_and_fits_place_new_values() {
    for (spelling, name) in TYPES {
        let table = training(spelling);
        let fitted = Fit::default().run(&table, &Control::new()).unwrap();
        for model in [learn(Family::Junta, &table).1, fitted.model] {
            assert_eq!(predicted(&model, spelling(&[1, 21, 77, 99])), [0, 0, 1, 1], "{name}");
        }
    }
}

#[test]
fn a_deep_tree_keeps_several_thresholds_of_one_column_apart() {
    let (spelling, _) = TYPES[0];
    let steps = Vec::from_iter(0..100);
    let classes = Vec::from_iter((0..100_usize).map(|step| step / 25));
    let table = Table::new(vec![spelling(&steps)], Column::new("y", classes.clone())).unwrap();
    let found = Learn { k: Some(2), ..Learn::new(Family::Tree) }.run(&table, &Control::new());
    assert_eq!(predicted(&found.unwrap().model, spelling(&steps)), classes);
}

#[test]
fn an_infinite_number_is_split_off_by_a_tree_and_refused_by_a_fit() {
    for (rows, rule) in [("1,0\n2,0\n3,0\ninf,1\n", "x ≤ 3"), ("-inf,0\n1,1\n2,1\n", "x ≤ -inf")]
    {
        let file = || Input::from_bytes("t", format!("x,y\n{}", rows.repeat(5))).unwrap();
        let table = Table::read(file(), &Columns::default()).unwrap();
        let (report, model) = learn(Family::Tree, &table);
        assert!(report.contains(rule), "{report}");
        let again = Predict::default().run(&model, file(), &Control::new()).unwrap();
        assert_eq!(again.indices, table.labels().indices());
        assert!(!again.input.to_string().contains("new to the model"));
        let refusal = Fit::default().run(&table, &Control::new()).unwrap_err();
        assert!(
            refusal.to_string().starts_with("t, line ")
                && refusal.to_string().ends_with("inf is not a finite number"),
            "{refusal}"
        );
    }
}
