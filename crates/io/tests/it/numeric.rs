//! Tables as arrays of numbers, and tables with their labels replaced.

use hardcase_io::{Columns, LabelEditor, Output, Table, read_npy};
use ndarray::{Array2, ShapeBuilder, array};
use ndarray_npy::WriteNpyExt;
use proptest::prelude::*;

use crate::support::{assert_refused, input, mutated, seeded};

fn rewritten(table: &LabelEditor, classes: &[usize]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("out"), false, &[]).unwrap();
    table.write(classes, &output).unwrap();
    std::fs::read(output.path()).unwrap()
}

#[test]
fn words_become_indicators_and_are_found_again_by_name() {
    let text = "x,town,wet,n,y\n0.5,Oslo,yes,0,10\n-2,Rome,no,1,9\n3,Lima,NO,1,10\n";
    let data = Table::read(input(text), &Columns::default()).unwrap().numeric().unwrap();
    let features =
        array![[0.5, 0., 1., 0., 1., 0.], [-2., 0., 0., 1., 0., 1.], [3., 1., 0., 0., 0., 1.]];
    assert_eq!(data.features, features);
    assert_eq!(
        (data.labels.classes(), data.labels.indices()),
        (&["9".into(), "10".into()][..], &[1, 0, 1][..])
    );
    let again = data.encoding.read(input("n,wet,town,x\ntrue,0,Rome,-2\n")).unwrap().0;
    assert_eq!(again.row(0), features.row(1));
    assert_refused(
        data.encoding.read(input("n,wet,town,x\n1,0,Rome,big\n")),
        "\"big\" is not a number",
    );
}

#[test]
fn measurements_are_not_classes() {
    let rows: String = (0..50).map(|row| format!("{},{row}.5\n", row % 3)).collect();
    let table = Table::read(input(format!("x,price\n{rows}")), &Columns::default()).unwrap();
    assert_refused(table.numeric(), "50 values in 50 rows");
}

#[test]
fn only_the_changed_labels_differ_afterwards() {
    let text = |labels: [&str; 3]| {
        let [a, b, c] = labels;
        format!(
            "\u{feff}Title\r\n\r\n;y;note\r\n0; {a} ;\"1,50\r\nx\"\r\n1;{b};\r\n\r\n2;{c};=007\r\n"
        )
    };
    let table = LabelEditor::read(input(text(["+1", "\"-1\"", "1.0"])), Some("y")).unwrap();
    assert_eq!(rewritten(&table, &[0, 1, 1]), text(["\"-1\"", "+1", "1.0"]).as_bytes());
}

#[test]
fn an_array_keeps_its_type_and_order() {
    for fortran in [false, true] {
        let (mut bytes, values) = (Vec::new(), array![[7i16, 1], [8, 2], [9, 1]]);
        Array2::from_shape_fn((3, 2).set_f(fortran), |at| values[at])
            .write_npy(&mut bytes)
            .unwrap();
        let changed =
            rewritten(&LabelEditor::read(input(&bytes), Some("last")).unwrap(), &[1, 0, 0]);
        assert_eq!(changed.len(), bytes.len());
        assert_eq!(read_npy(input(changed)).unwrap(), array![[7., 2.], [8., 1.], [9., 1.]]);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn numbers_round_trip_exactly(values in prop::collection::vec(prop::num::f64::NORMAL, 8), separator in "[,;\t ]") {
        let row = |(at, x): (usize, &[f64])| format!("{:e}{separator}{}{separator}{}\n", x[0], x[1], at % 2);
        let rows: String = values.chunks(2).enumerate().map(row).collect();
        let table = Table::read(input(format!("a{separator}b{separator}y\n{rows}")), &Columns::default());
        prop_assert_eq!(table.unwrap().numeric().unwrap().features.into_raw_vec_and_offset().0, values);
    }

    #[test]
    fn unchanged_labels_give_back_any_table(bytes in mutated(b"a,\"b\",y\n1,x,0\n2,\"x,\",1\n3,z,0\n".into())) {
        if let Ok(table) = LabelEditor::read(input(&bytes), Some("last")) {
            prop_assert!(rewritten(&table, table.labels().indices()).starts_with(&bytes));
        }
    }
}
