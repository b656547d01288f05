//! Tables built in memory.

use hardcase_core::{ErrorKind, Result};
use hardcase_table::{Column, Columns, Table};

fn cycle<T: Clone>(cells: &[T]) -> Vec<T> {
    cells.iter().cycle().take(30).cloned().collect()
}

fn with_last(cells: &[&'static str], last: &'static str) -> Vec<&'static str> {
    [&cycle(cells)[..29], &[last]].concat()
}

fn read(feature: Column, labels: Column) -> Result<Table> {
    let table = Table::read(vec![feature, labels], &Columns::default())?;
    table.check_features()?;
    Ok(table)
}

/// Asserts that the message has `cause`, and that the hint names `option`.
#[track_caller]
fn assert_refused(result: Result<Table>, cause: &str, option: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(error.hint().unwrap().option, option);
}

#[test]
fn a_row_with_no_label_is_left_out_and_counted() {
    let town = Column::new("town", ["Oslo", "Lima", "Rome", "Oslo"]);
    let table =
        Table::new(vec![town], Column::new("y", [Some(7), None, Some(3), Some(5)])).unwrap();
    assert_eq!((table.labels().indices(), table.unlabelled()), (&[2, 0, 1][..], &[1][..]));
    assert_eq!(table.features()[0].categories().unwrap(), ["Oslo", "Rome"]);
    assert!(table.reading().to_string().contains("left out 1 row with no label"));
}

#[test]
fn an_identifier_is_refused_only_as_a_feature() {
    let who = Column::new("who", (0..30).map(|row| format!("p{row}")).collect::<Vec<_>>());
    let columns = vec![Column::new("y", cycle(&[0, 1])), who, Column::new("x", cycle(&[0, 1, 2]))];
    let mut table = Table::read(columns, &Columns::default()).unwrap();
    let error = table.coded().unwrap_err();
    assert_eq!((error.kind(), error.hint().unwrap().option), (ErrorKind::Data, "ignore"));

    assert!(table.find("y").unwrap_err().to_string().ends_with("it is not a feature"));
    assert_eq!(table.take("1").unwrap().name(), "who");
    assert_eq!((table.coded().unwrap().len(), table.find("last")), (1, Ok(0)));
    assert_eq!(table.schema().names(), ["x"]);
}

#[test]
fn ordinary_columns_are_features() {
    let labels = || Column::new("label", cycle(&[0, 1]));
    for feature in [
        Column::new("year", (1990..2020).collect::<Vec<_>>()),
        Column::new("day", (1..=30).map(|day| format!("2024-01-{day:02}")).collect::<Vec<_>>()),
        Column::new("job", with_last(&["Night nurse"], "night nurse")),
        Column::new("mass index", (0..30).collect::<Vec<_>>()),
        Column::new("children", with_last(&["0", "1", "2"], "3+")),
        Column::new("doors", cycle(&["2", "3", "5more"])),
        Column::new("genotype", with_last(&["AA", "Aa"], "aa")),
    ] {
        read(feature, labels()).unwrap();
    }
    let numbered = Column::new("user_id", (0..30).collect::<Vec<_>>());
    assert_refused(read(numbered, labels()), "identifier", "ignore");
}

#[test]
fn a_rare_class_is_a_class_however_it_is_spelled() {
    let classes = |labels| read(Column::new("x", cycle(&[0, 1, 2])), Column::new("label", labels));
    for (usual, rare) in [(["car", "dog"], "cat"), (["0", "1"], "11"), (["Mild", "Severe"], "None")]
    {
        assert_eq!(classes(with_last(&usual, rare)).unwrap().labels().classes().len(), 3);
    }
    let reading = classes(with_last(&["case", "control"], "Case")).unwrap().reading().to_string();
    assert!(reading.contains(r#"similar spellings "Case", "case", in "label""#), "{reading}");
    assert_eq!(classes(with_last(&["0", "1"], "NA")).unwrap().unlabelled(), [29]);
}

#[test]
fn text_with_two_readings_is_refused_unless_it_is_declared() {
    let labels = || Column::new("label", cycle(&[0, 1]));
    for (cells, cause) in [
        (with_last(&["0", "1"], "O"), r#"row 29, column "x": "O" is not a number"#),
        (with_last(&["2024-01-31", "2024-02-01"], "2024-02-30"), r#""2024-02-30" is not a date"#),
        (cycle(&["01/02/2024", "03/02/2024"]), "may have the day or the month first"),
        (cycle(&["1/31/24", "2/1/24"]), "a date that lacks its century"),
        (cycle(&["0110", "1011"]), "strings of 4 bits"),
        (cycle(&["1,200", "80"]), "thousands separators"),
    ] {
        let column = Column::new("x", cells);
        assert_refused(read(column.clone(), labels()), cause, "categorical");
        let declared = Columns { categorical: vec!["x".into()], ..Columns::default() };
        let table = Table::read(vec![column, labels()], &declared).unwrap();
        assert!(table.features()[0].is_categorical());
    }
}

#[test]
fn a_few_values_beside_a_word_that_repeats_are_categories_and_the_report_says_so() {
    for (cells, kind) in
        [(["2", "3", "5more"], "numbers"), (["2024-01-31", "2024-02-01", "never"], "dates")]
    {
        let table =
            read(Column::new("x", cycle(&cells)), Column::new("label", cycle(&[0, 1]))).unwrap();
        assert!(
            table
                .reading()
                .to_string()
                .ends_with(&format!("{kind} beside words are categories, in \"x\""))
        );
    }
}

#[test]
fn an_error_names_the_row_of_the_source() {
    let feature = Column::new("x", [0.0, 1.0, 2.0, f64::INFINITY]);
    let table =
        Table::new(vec![feature], Column::new("y", [None, Some(0), None, Some(1)])).unwrap();
    let error = table.map_features(Column::check_finite).unwrap_err();
    assert_eq!(error.place().unwrap().row, Some(3));
}

#[test]
fn a_measurement_is_not_taken_for_classes() {
    let feature = || Column::new("ill", [0, 1].repeat(150));
    let numbers = |name, first, count| {
        Column::new(name, Vec::from_iter((0..300).map(|row| first + row % count)))
    };
    let fractions = |name| Column::new(name, [0.5, 1.5, 2.0].repeat(100));
    for last in [numbers("wing", 50, 41), numbers("visits", 0, 15), fractions("score")] {
        assert_refused(read(feature(), last), "may be measurements", "label");
    }
    assert_refused(
        read(feature(), numbers("label", 50, 41)),
        "41 values may be measurements",
        "categorical",
    );
    let declared = numbers("wing", 50, 41).into_categorical();
    for classes in [numbers("label", 0, 100), numbers("digit", 0, 10), fractions("label"), declared]
    {
        read(feature(), classes).unwrap();
    }
    let remarks = |name| Column::new(name, [None, None, Some("late"), Some("early")].repeat(75));
    assert_refused(read(feature(), remarks("note")), "over a quarter", "label");
    assert_eq!(read(feature(), remarks("label")).unwrap().rows(), 150);
}

#[test]
fn a_schema_reads_only_the_features_in_use() {
    let features = ["a", "b", "c"].map(|name| Column::new(name, [0, 1])).to_vec();
    let schema = Table::new(features, Column::new("y", [0, 1])).unwrap().schema().clone();
    let frame = schema.read(vec![Column::new("C", [5]), Column::new("z", [6])], &[2], &[]).unwrap();
    assert_eq!((frame.columns[0].name(), frame.positions), ("c", vec![0]));
    let error = schema.read(vec![Column::new("c", [5])], &[0, 2], &[]).unwrap_err();
    assert_eq!(error.to_string(), "the model needs columns that are not here: \"a\"");
}
