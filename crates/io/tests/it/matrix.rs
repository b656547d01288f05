//! Noise matrices, as people save them.

use hardcase_io::{
    Entries, Input, LabelledMatrix, MatrixOptions, Output, Result, TrueClass, write_counts,
};
use hardcase_noise::Counts;
use ndarray::{Array2, array};
use ndarray_npy::WriteNpyExt;
use proptest::prelude::*;

use crate::support::{assert_refused, gzip, input, mutated, seeded};

const BARE: &str = "0.6,0,0.4\n0.1,0.7,0.2\n0.25,0.25,0.5\n";
const NAMED: &str = ",cat,dog,fox\ncat,12,0,8\ndog,1,7,2\nfox,10,10,20\n";

fn expected() -> Array2<f64> {
    array![[0.6, 0.0, 0.4], [0.1, 0.7, 0.2], [0.25, 0.25, 0.5]]
}

fn read(bytes: impl AsRef<[u8]>) -> Result<LabelledMatrix> {
    LabelledMatrix::read(Input::from_bytes("t", bytes.as_ref())?, &MatrixOptions::default())
}

fn read_by_columns(text: &str) -> Result<LabelledMatrix> {
    let options = MatrixOptions { true_class: Some(TrueClass::Columns), ..Default::default() };
    LabelledMatrix::read(input(text), &options)
}

#[track_caller]
fn assert_reads(bytes: impl AsRef<[u8]>, classes: [&str; 3]) {
    let text = String::from_utf8_lossy(bytes.as_ref());
    let file = read(&bytes).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(file.classes(), classes, "{text}");
    assert!((expected() - file.matrix.entries()).abs().sum() < 1e-6, "{text}");
}

#[test]
fn every_way_of_saving_the_numbers_gives_the_same_matrix() {
    for text in [
        BARE,
        &BARE.replace(',', ";").replace('.', ","),
        &BARE.replace(',', "  ").replace('\n', "\r"),
        &BARE.replace('\n', ",\r\n"),
        &format!("\u{feff}Noise\n\n{BARE}\n,,\n"),
        &format!("Exported,2024\n{BARE}"),
        &format!("0,1,2\n{BARE}"),
        &format!("column_0,column_1,column_2\n{BARE}"),
        &format!("\"V1\",\"V2\",\"V3\"\n{BARE}"),
        ",0,1,2\n0,0.6,0,0.4\n1,0.1,0.7,0.2\n2,0.25,0.25,0.5\n",
        "y,0,1,2\n0,12,0,8\n1,1,7,2\n2,10,10,20\n",
        "y,0,1,2\n0,12,0,8\n1,1,7,2\n2,10,10,20\nAll,23,17,30\n",
        "0,12,0,8\n1,1,7,2\n2,10,10,20\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",12,0,8\n\"2\",1,7,2\n\"3\",10,10,20\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 12 0 8\n\"2\" 1 7 2\n\"3\" 10 10 20\n",
        ",X0,X1,X2\n0,12,0,8\n1,1,7,2\n2,10,10,20\n",
        ",Pred 0,Pred 1,Pred 2\nTrue 0,12,0,8\nTrue 1,1,7,2\nTrue 2,10,10,20\n",
        ",0,1,2,All\n0,12,0,8,20\n1,1,7,2,10\n2,10,10,20,40\nAll,23,17,30,70\n",
        "60,0,40\n10,70,20\n25,25,50\n",
        "60%;0%;40%\n10,0%;70%;20%\n25 %;25%;50%\n",
        "3/5 0 2/5\n1/10 7/10 1/5\n1/4 1/4 1/2\n",
        "12.0,0.0,8.0\n1.0,7.0,2.0\n1.0e1,10.0,20.0\n",
        "0.3,0,0.2\n0.01,0.07,0.02\n0.1,0.1,0.2\n",
        "[[12  0  8]\n [ 1  7  2]\n [10 10 20]]\n",
        "[[0.6  0.\n  0.4 ]\n [0.1  0.7\n  0.2 ]\n [0.25 0.25\n  0.5 ]]\n",
        "[\n  [\n    12,\n    0,\n    8\n  ],\n  [1, 7, 2],\n  [1e1, 10, 20]\n]\n",
        "[[0.6, 0, 0.4], [0.1, 0.7, 0.2], [0.25, 0.25, 0.5]]",
    ] {
        assert_reads(text, ["0", "1", "2"]);
    }
    assert_reads(gzip(BARE), ["0", "1", "2"]);
    let mut npy = Vec::new();
    expected().mapv(|x| x as f32).write_npy(&mut npy).unwrap();
    assert_reads(npy, ["0", "1", "2"]);
}

#[test]
fn every_way_of_saving_the_names_gives_the_same_classes() {
    for text in [
        NAMED,
        &NAMED.replace(',', " "),
        &NAMED.replace(',', " , "),
        &format!("Confusion matrix\nactual{NAMED}"),
        &format!("cat,dog,fox\n{BARE}"),
        &format!("# cat dog fox\n{}", BARE.replace(',', " ")),
        NAMED.split_once('\n').unwrap().1,
        &NAMED.replace("cat,dog,fox", "0,1,2"),
        &NAMED.replace("cat,dog,fox", "pred_cat,pred_dog,pred_fox"),
        &NAMED.replace("cat,dog,fox", "Cat,Dog,Fox"),
        ",cat,dog,fox\n0,12,0,8\n1,1,7,2\n2,10,10,20\n",
        ",fox,cat,dog\ncat,8,12,0\ndog,2,1,7\nfox,20,10,10\n",
        ",cat,dog,elk,fox\ncat,12,0,0,8\ndog,1,7,0,2\nelk,0,0,0,0\nfox,10,10,0,20\n",
        ",cat,dog,fox,Total\ncat,12,0,8,20\ndog,1,7,2,10\nfox,10,10,20,40\n",
        "seen cat dog fox\nreal\ncat 12 0 8\ndog 1 7 2\nfox 10 10 20\n",
        ",true cat,true dog,true fox\npred cat,12,1,10\npred dog,0,7,10\npred fox,8,2,20\n",
    ] {
        assert_reads(text, ["cat", "dog", "fox"]);
    }
    assert_reads(",10,2,7\n10,12,0,8\n2,1,7,2\n7,10,10,20\n", ["10", "2", "7"]);
    // No label is 3, so the numbers with their row names happen to be square.
    assert_eq!(read("y,1,2\n1,9,1\n2,2,8\n3,1,1\n").unwrap().classes(), ["1", "2", "3"]);
}

#[test]
fn a_matrix_that_looks_transposed_needs_its_axis_stated() {
    for text in [
        "0.6,0.1,0.25\n0,0.7,0.25\n0.4,0.2,0.5\n",
        "60,10,25\n0,70,25\n40,20,50\n",
        "12,2,5\n0,14,5\n8,4,10\n",
    ] {
        assert_refused(read(text), "see true_class");
        let file = read_by_columns(text).unwrap();
        assert!((expected() - file.matrix.entries()).abs().sum() < 1e-12);
    }
    // The rows are within rounding of 1, but the columns are exact.
    assert_refused(read("0.80,0.11,0.10\n0.10,0.79,0.10\n0.10,0.10,0.80\n"), "see true_class");
    assert!(read("0.33,0.33,0.33\n0.1,0.8,0.1\n0,0,1\n").is_ok());
    assert_refused(read_by_columns(BARE), "column of class \"0\" sums to 0.95");
}

#[test]
fn what_is_wrong_is_named() {
    for (text, cause) in [
        (&*BARE.replace("0.7", "0.38"), "the row of class \"1\" sums to 0.68"),
        (&BARE.replace("0.7", "-0.7"), "line 2, column 1: -0.7 is not a count"),
        (&BARE.replace("0.6", "NaN"), "line 1, column 0: a value is missing"),
        (&BARE.replace("0.6", ""), "line 1, column 0: a value is missing"),
        (&NAMED.replace(",7", ","), "line 3, column \"dog\": a value is missing"),
        (&NAMED.replace("fox,10", "elk,10"), "name different classes"),
        (&NAMED.replace("fox", "cat"), "two classes are called \"cat\""),
        (",0,1\n1,5,45\n2,20,30\n", "name different classes"),
        ("0.5,0.5,0\n0.1,0.1,0.8\n", "2 rows and 3 columns"),
        (";a;b\na;1.200;80\nb;10;1.700\n", "\"1.200\" may have a decimal point"),
        (";a;b\na;1,200;80\nb;10;1,700\n", "\"1,200\" is not a number"),
        ("a,b\nc,d\n", "\"d\" is not a number"),
        ("[[0.5, 0.5], [1]]", "row 1 is not as long as row 0"),
        ("[[0.5, 0.5],\n [null, 1]]", "at line 2"),
        ("[[1, 0], [0, 1]] [0, 1]", "trailing characters"),
        ("[[1 0 ... 0]\n [0 1 ... 0]]", "\"...\" is not a number"),
        ("", "empty"),
        (&"1,".repeat(4000), "the limit"),
    ] {
        assert_refused(read(text), cause);
    }
    assert_refused(
        LabelledMatrix::open("pair:10:45", &MatrixOptions::default()),
        "for 40%, write 0.4",
    );
}

#[test]
fn whole_numbers_may_be_counts_unless_the_user_says() {
    let floor = |text| {
        let file = read(text).unwrap();
        (file.holds_counts, file.counts.is_some())
    };
    assert_eq!(floor(NAMED), (true, true));
    assert_eq!(floor("90,10\n30,70\n"), (false, true));
    assert_eq!(floor("90%,10%\n30%,70%\n"), (false, false));
    assert_eq!(floor("1,0\n0,1\n"), (false, false));
    let stated = |text, entries| {
        let options = MatrixOptions { entries: Some(entries), ..Default::default() };
        LabelledMatrix::read(input(text), &options)
            .map(|file| (file.holds_counts, file.counts.is_some()))
    };
    assert_eq!(stated("90,10\n30,70\n", Entries::Counts), Ok((true, true)));
    assert_eq!(stated("90,10\n30,70\n", Entries::Probabilities), Ok((false, false)));
    assert_eq!(stated("9.5,1\n3,17\n", Entries::Counts), Ok((false, false)));
    assert_refused(stated(NAMED, Entries::Probabilities), "sums to 20");
}

#[test]
fn the_names_of_the_axes_say_where_the_true_class_is() {
    for text in [
        "predicted,cat,dog,fox\ncat,12,1,10\ndog,0,7,10\nfox,8,2,20\n",
        "y_pred,cat,dog,fox\ncat,12,1,10\ndog,0,7,10\nfox,8,2,20\n",
        "    Reference\nPrediction cat dog fox\ncat 12 1 10\ndog 0 7 10\nfox 8 2 20\n",
        "    truth\nguess cat dog fox\ncat 12 1 10\ndog 0 7 10\nfox 8 2 20\n",
        "Actual cat dog fox\nPredicted\ncat 12 1 10\ndog 0 7 10\nfox 8 2 20\n",
        "Predicted cat dog fox\nActual\ncat 12 0 8\ndog 1 7 2\nfox 10 10 20\n",
        &format!("True and given labels\n{NAMED}"),
    ] {
        assert_reads(text, ["cat", "dog", "fox"]);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn counts_round_trip_and_their_names_stay_text(
        names in prop::collection::btree_set("['=+@-]{0,2}[a-e][a-e,;\" ]{0,4}[a-e]|-?[1-9]", 2..6),
        sizes in prop::collection::vec(1..5u64, 25),
    ) {
        let names = Vec::from_iter(names);
        let counts = Counts::new(Array2::from_shape_fn((names.len(), names.len()), |(i, j)| sizes[5 * i + j] + 9));
        let folder = tempfile::tempdir().unwrap();
        let output = Output::new(folder.path().join("counts.csv"), false, &[]).unwrap();
        write_counts(&names, &counts, &output).unwrap();
        let file = LabelledMatrix::open(output.path(), &MatrixOptions::default()).unwrap();
        prop_assert_eq!((file.classes(), file.matrix), (names, counts.matrix().unwrap()));
        for line in std::fs::read_to_string(output.path()).unwrap().lines() {
            let cell = line.trim_start_matches('"').split(',').next().unwrap();
            prop_assert!(!cell.starts_with(['=', '+', '-', '@']) || cell.parse::<i8>().is_ok());
        }
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn no_mutation_panics(
        bytes in prop_oneof![
            mutated(BARE.into()),
            mutated(NAMED.into()),
            mutated(b"[[1, 0], [0.5, 0.5]]".into()),
            mutated(b"[[1 0] [1 1]]".into()),
            mutated(b",0,1,All\n0,1,2,3\n1,0,1,1\nAll,1,3,4".into()),
            mutated(b"# a b\n1 0\n1/2 50%".into()),
        ],
    ) {
        if let Ok(file) = read(bytes) {
            prop_assert_eq!(file.classes().len(), file.matrix.classes());
        }
    }
}
