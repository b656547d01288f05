//! Tables with their labels replaced.

use hardcase_io::{LabelEditor, Output, Result, TableOptions, read_npy};
use hardcase_table::Column;
use ndarray::{Array2, ShapeBuilder, array};
use ndarray_npy::WriteNpyExt;
use proptest::prelude::*;

use crate::support::{assert_refused, input, labelled_by, mutated, seeded};

fn read(bytes: impl AsRef<[u8]>, label: &str) -> Result<LabelEditor> {
    LabelEditor::read(input(bytes), &TableOptions::default(), &labelled_by(Some(label)))
}

fn rewritten(table: &LabelEditor, labels: &Column) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("out"), false, &[])?;
    table.write(labels, &output)?;
    Ok(std::fs::read(output.path()).unwrap())
}

#[test]
fn gaps_and_the_encoding_stay_and_a_new_class_is_spelled_out() {
    let options = TableOptions { encoding: Some("cp1252".into()), ..TableOptions::default() };
    let text = input(b"x,label\n\xe0,\xe9t\xe9\n2,NA\n3,hiver\n");
    let table = LabelEditor::read(text, &options, &labelled_by(None)).unwrap();
    let labels = Column::new("", [Some("fin, été"), None, Some("été")]);
    let expected = b"x,label\n\xe0,\"fin, \xe9t\xe9\"\n2,NA\n3,\xe9t\xe9\n";
    assert_eq!(rewritten(&table, &labels).unwrap(), expected);
    assert_refused(rewritten(&table, &Column::new("", ["夏"; 3])), "cannot hold the class");
}

#[test]
fn only_the_changed_labels_differ_afterwards() {
    let text = |labels: [&str; 3]| {
        let [a, b, c] = labels;
        format!(
            "\u{feff}Title\r\n\r\n;y;note\r\n0; {a} ;\"1,50\r\nx\"\r\n1;{b};\r\n\r\n2;{c};=007\r\n"
        )
    };
    let table = read(text(["+1", "\"-1\"", "1.0"]), "y").unwrap();
    assert_eq!(
        rewritten(&table, &Column::new("", [-1, 1, 1])).unwrap(),
        text(["\"-1\"", "+1", "1.0"]).as_bytes()
    );
}

#[test]
fn text_comes_back_byte_for_byte_or_is_refused() {
    let flipped = |encoding: &str, cell: &[u8]| {
        let text =
            |labels: [&[u8]; 2]| [b"name,y\nn,", labels[0], b"\n", cell, b",", labels[1]].concat();
        let options = TableOptions { encoding: Some(encoding.into()), ..TableOptions::default() };
        let table = LabelEditor::read(input(text([b"a", b"b"])), &options, &labelled_by(None))?;
        assert_eq!(rewritten(&table, &Column::new("", ["b", "a"]))?, text([b"b", b"a"]));
        Result::<()>::Ok(())
    };
    flipped("windows-1252", b"a\x81\xe9").unwrap();
    flipped("shift_jis", b"\x95\x5c").unwrap();
    // JIS X 0212 and HKSCS are read but not written, and Shift JIS has this kanji twice.
    let changed = "line 3: a character here would not be written back";
    assert_refused(flipped("euc-jp", b"caf\x8f\xab\xb1"), changed);
    assert_refused(flipped("big5-hkscs", b"\x9d\xef"), changed);
    assert_refused(flipped("shift_jis", b"\xee\xe0"), changed);
    assert_refused(flipped("shift_jis", b"ab\x81 c"), "line 3: this is not Shift_JIS text");
    assert_refused(flipped("windows-1253", b"a\xaa"), "line 3: this is not windows-1253 text");

    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(unit));
        let table = read(utf16("\u{feff}x,y\r\né,a\r\n😀,b"), "y").unwrap();
        let written = rewritten(&table, &Column::new("", ["夏", "a"])).unwrap();
        assert_eq!(written, utf16("\u{feff}x,y\r\né,夏\r\n😀,a"));
    }
}

#[test]
fn an_array_keeps_its_type_and_order() {
    for fortran in [false, true] {
        let mut bytes = Vec::new();
        let values = array![[7i16, 1], [8, 2], [9, 1]];
        Array2::from_shape_fn((3, 2).set_f(fortran), |at| values[at])
            .write_npy(&mut bytes)
            .unwrap();
        let changed =
            rewritten(&read(&bytes, "last").unwrap(), &Column::new("", [2, 1, -300])).unwrap();
        assert_eq!(changed.len(), bytes.len());
        assert_eq!(read_npy(input(changed)).unwrap(), array![[7., 2.], [8., 1.], [9., -300.]]);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn unchanged_labels_give_back_any_table(bytes in mutated(b"a,\"b\",y\n1,x,0\n2,\"x,\",1\n3,z,0\n".into())) {
        if let Ok(table) = read(&bytes, "last") {
            prop_assert_eq!(rewritten(&table, table.labels()).unwrap(), bytes);
        }
    }
}
