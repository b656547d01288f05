//! Dates, times, durations, large whole numbers and ordered categories.

use hardcase_table::{Coding, Column, Scale, Table};

const SECOND: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * SECOND;

/// The feature that a table makes of some text.
fn inferred(cells: &[&str]) -> Column {
    let labels = Column::new("y", Vec::from_iter((0..cells.len()).map(|row| row % 2)));
    Table::new(vec![Column::new("x", cells)], labels).unwrap().features()[0].clone()
}

fn ranks(names: &str, cells: &str) -> Column {
    let codes = cells.chars().map(|cell| names.find(cell).unwrap() as u8);
    Column::of_ranks("x", names.chars().map(String::from).collect(), Vec::from_iter(codes))
}

/// 2024-01-31 is day 19,753 of the Unix epoch: `date -ud 2024-01-31 +%s` gives 1706659200.
#[test]
fn each_spelling_has_the_right_ticks_and_is_kept() {
    let days = [19_753 * DAY, 19_755 * DAY];
    let evenings = days.map(|day| day + 21 * 3600 * SECOND);
    let hours = [9 * 3600 * SECOND, 21 * 3600 * SECOND];
    for (cells, scale, ticks) in [
        (["2024-01-31", "2024-02-02"], Scale::Date, days),
        (["2024/01/31", "2024/2/2"], Scale::Date, days),
        (["31/01/2024", "02/02/2024"], Scale::Date, days),
        (["1/31/2024", "2/2/2024"], Scale::Date, days),
        (["31.01.2024", "2.2.2024"], Scale::Date, days),
        (["31 Jan 2024", "2-FEB-2024"], Scale::Date, days),
        (["January 31, 2024", "Feb 2, 2024"], Scale::Date, days),
        (["2024-W05-3", "2024-W05-5"], Scale::Date, days),
        (["2024-01", "Feb 2024"], Scale::Date, [19_723 * DAY, 19_754 * DAY]),
        (["2024-01-31T21:00", "2024-02-02 21:00:00.000"], Scale::Date, evenings),
        (["1/31/2024 9:00 PM", "2/2/2024 21:00"], Scale::Date, evenings),
        (["2024-01-31T22:00+01:00", "2024-02-02 21:00:00 UTC"], Scale::Instant, evenings),
        (["9:00", "9:00:00 pm"], Scale::Time, hours),
        (["00:34.9", "1:02:10"], Scale::Duration, [349 * SECOND / 10, 3730 * SECOND]),
        (["PT9H", "21 hours"], Scale::Duration, hours),
        (["-1 days +23:00:00", "25:00:00"], Scale::Duration, [-3600 * SECOND, 25 * 3600 * SECOND]),
        (["-9007199254740993", "9007199254740993"], Scale::Whole, [-(1 << 53) - 1, (1 << 53) + 1]),
    ] {
        let column = inferred(&[cells[1], "NA", cells[0]]);
        let values = column.ordered().unwrap_or_else(|| panic!("{cells:?}"));
        assert_eq!(
            (values.scale(), values.ticks()),
            (&scale, &ticks.map(i128::from)[..]),
            "{cells:?}"
        );
        assert_eq!((column.classes().0, column.missing()), (cells.map(String::from).to_vec(), 1));
    }
}

#[test]
fn what_only_resembles_a_time_is_a_category() {
    for cells in
        [["1:2", "2:1"], ["3m", "2w"], ["1.2.3", "1.2.4"], ["10-19", "20-29"], ["May", "June"]]
    {
        assert!(inferred(&cells).is_categorical(), "{cells:?}");
    }
}

#[test]
fn a_typed_time_is_spelled_so_that_it_reads_back() {
    for (scale, tick, name) in [
        (Scale::Date, -DAY, "1969-12-31"),
        (Scale::Date, DAY + SECOND + 1, "1970-01-02 00:00:01.000000001"),
        (Scale::Instant, DAY, "1970-01-02 00:00:00+00:00"),
        (Scale::Time, 90 * SECOND + SECOND / 2, "00:01:30.5"),
        (Scale::Duration, 2 * DAY + SECOND, "2 days 00:00:01"),
        (Scale::Duration, -SECOND, "-1 days +23:59:59"),
    ] {
        let column = Column::of_times("x", scale, 1, [Some(tick)]);
        assert_eq!(column.classes().0, [name]);
        let ticks = column.ordered().unwrap().ticks_of(&Column::new("x", [name]));
        assert_eq!(ticks.unwrap(), [Some(tick.into())]);
    }
    let far = Column::of_times("x", Scale::Date, DAY, [Some(i64::MAX)]);
    assert!(far.classes().0[0].ends_with("after 1970-01-01"));
}

/// These are the spellings under which the Python package of 0.2.0 stored categories.
#[test]
fn a_typed_time_finds_the_category_that_spells_it() {
    for (scale, tick, word) in [
        (Scale::Date, DAY, "1970-01-02"),
        (Scale::Date, SECOND / 2, "1970-01-01 00:00:00.500"),
        (Scale::Instant, DAY, "1970-01-02+00:00"),
        (Scale::Time, 60 * SECOND, "00:01:00"),
        (Scale::Duration, 5400 * SECOND, "90 minutes"),
        (Scale::Duration, DAY, "1 days"),
    ] {
        let column = Column::of_times("x", scale, 1, [Some(tick), Some(tick + 1), None]);
        assert_eq!(
            column.places_among(&["other".into(), word.into()]),
            [Some(1), None, None],
            "{word}"
        );
    }
}

#[test]
fn cuts_place_new_values_exactly() {
    let first = 1_i64 << 62;
    let column = Column::new("x", Vec::from_iter((1..=40).map(|step| first + 2 * step)));
    let coding = Coding::of(&column).unwrap().coding;
    assert_eq!(coding.name(0), format!("(-∞, {}]", first + 20));
    let levels = |column: Column| coding.recode(&column).unwrap().levels;
    assert_eq!(levels(Column::new("x", [first + 20, first + 21, i64::MAX])), [0, 1, 3].map(Some));
    assert_eq!(levels(Column::new("x", [0.5, f64::INFINITY, f64::NAN])), [Some(0), Some(3), None]);
}

#[test]
fn a_model_reads_doubtful_dates_as_its_training_table_wrote_them() {
    let new = Column::new("x", ["01/02/2024"]);
    for (cells, day) in [(["31/01/2024"; 2], 19_754), (["01/31/2024"; 2], 19_724)] {
        let ticks = inferred(&cells).ordered().unwrap().ticks_of(&new).unwrap();
        assert_eq!(ticks, [Some(i128::from(day * DAY))]);
    }
    let iso = inferred(&["2024-01-31"; 2]);
    let refusal =
        |column: &Column| iso.ordered().unwrap().ticks_of(column).unwrap_err().to_string();
    assert!(refusal(&new).contains("the day or the month first"));
    assert!(
        refusal(&Column::new("x", ["2024-01-31T00:00Z"]))
            .contains("not a date (with no time zone)")
    );
    assert!(refusal(&Column::new("x", [7])).starts_with(r#"row 0, column "x": "7" is not a date"#));
}

#[test]
fn ordered_categories_keep_the_place_of_one_that_training_lacks() {
    let column = ranks("FDCA", "AFD");
    assert_eq!(column.classes().0, ["F", "D", "A"]);
    let ticks = |other: Column| column.ordered().unwrap().ticks_of(&other).unwrap();
    let known = ticks(Column::new("x", ["F", "D", "C", "A", "B"]));
    assert!(known[..4].is_sorted_by(|a, b| a < b) && known[0].is_some() && known[4].is_none());
    let declared = ticks(ranks("GFDCBA", "GFCBA"));
    assert!(declared.is_sorted_by(|a, b| a < b) && declared[0].is_some());
}
