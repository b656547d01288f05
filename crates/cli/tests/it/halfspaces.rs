//! `learn --class halfspace` and `verify`.

use std::fs;

use serde_json::{Value, json};

use crate::run::{ROOT, Scratch, assert_refused, json, text};

/// Learns from `table` into the files `model` and `proof` of `scratch`.
fn learn(scratch: &Scratch, table: &str, options: &[&str]) -> Value {
    let (model, proof) = (scratch.path("model"), scratch.path("proof"));
    let usual =
        ["learn", table, "--class", "halfspace", "-o", &model, "--certificate", &proof, "--force"];
    json(&[&usual, options].concat())
}

/// The rows of `table`, whose labels come last, on which the saved model errs.
fn errors_of_model(scratch: &Scratch, table: &str) -> usize {
    let predictions = text(&["predict", &scratch.path("model"), table]);
    let rows = fs::read_to_string(table).unwrap();
    let labels = rows.lines().skip(1).map(|row| row.rsplit(',').next().unwrap());
    predictions.lines().zip(labels).filter(|(prediction, label)| prediction != label).count()
}

#[test]
fn the_model_makes_the_errors_that_are_proved_least() {
    let (scratch, table) = (Scratch::new(), format!("{ROOT}/data/loans.csv"));
    let found = learn(&scratch, &table, &[]);
    assert_eq!(found["errors"], errors_of_model(&scratch, &table));
    assert!(found["optimal"] == true && found["errors"].as_u64() > Some(10));
    let verified = json(&["verify", &table, &scratch.path("proof")]);
    assert_eq!((&verified["least_errors"], &verified["exact"]), (&found["errors"], &json!(true)));

    let proof = fs::read(scratch.path("proof")).unwrap();
    learn(&scratch, &table, &["--threads", "1"]);
    assert!(proof == fs::read(scratch.path("proof")).unwrap());
}

#[test]
fn gaps_categories_and_dates_are_features_and_constants_are_not() {
    let scratch = Scratch::new();
    let row = |at: usize| {
        let dose = if at.is_multiple_of(7) { String::new() } else { (at % 5).to_string() };
        let ward = ["east", "west", "west", "north"][at % 4];
        let is_ill = dose.is_empty() || ward == "north" || at >= 54;
        format!("{dose},{ward},2024-0{}-15,1,{}\n", 1 + at / 9, if is_ill { "ill" } else { "well" })
    };
    // The first row comes again with the other label, which costs every rule one error.
    let rows = String::from_iter((0..63).map(row)) + &row(0).replace("ill", "well");
    let table = scratch.file("table.csv", format!("dose,ward,day,site,state\n{rows}"));
    let found = learn(&scratch, &table, &[]);
    assert_eq!(
        found["names"],
        json!(["dose", "dose is missing", "ward = east", "ward = north", "day"])
    );
    assert_eq!(found["errors"], errors_of_model(&scratch, &table));
    assert!(found["optimal"] == true && found["errors"].as_u64() >= Some(1));
}

#[test]
fn verify_gives_the_columns_the_roles_that_they_had() {
    let scratch = Scratch::new();
    let found = learn(&scratch, "data/loans.csv", &["--ignore", "debt", "--ignore", "years"]);
    let verify = ["verify", "data/loans.csv", &scratch.path("proof")];
    assert_eq!(json(&verify)["names"], found["names"]);
    assert_refused(&[&verify[..], &["--label", "repaid"]].concat(), "200 rows of 4 features");
}

#[test]
fn verify_refuses_altered_tables_and_certificates() {
    let scratch = Scratch::new();
    let least = learn(&scratch, "data/loans.csv", &[])["least_errors"].clone();
    let (proof, rows) =
        (scratch.path("proof"), fs::read_to_string(format!("{ROOT}/data/loans.csv")).unwrap());
    for altered in [
        rows.replacen("yes", "no", 1),
        rows.replacen(",1", ",2", 1),
        rows.clone() + "1,1,1,own,no\n",
    ] {
        assert_refused(&["verify", &scratch.file("altered.csv", altered), &proof], "another table");
    }
    let (whole, claim) = (fs::read_to_string(&proof).unwrap(), format!("\"least_errors\":{least}"));
    for (altered, cause) in [
        (whole.replace(&claim, &format!("{claim}0")), "and proves"),
        (whole.replace("\"version\":1", "\"version\":2"), "format version 2"),
        (whole[..whole.len() / 2].into(), "damaged"),
        (rows, "not the certificate"),
    ] {
        assert_refused(&["verify", "data/loans.csv", &scratch.file("altered", altered)], cause);
    }
}

#[test]
fn what_a_halfspace_cannot_take_is_refused() {
    let scratch = Scratch::new();
    let wide = String::from_iter((0..1200).map(|row| format!("town{},{}\n", row / 2, row % 2)));
    let wide = scratch.file("wide.csv", format!("town,label\n{wide}"));
    let (model, proof) = (scratch.path("model"), scratch.path("proof"));
    for (arguments, cause) in [
        (&["data/birds.csv", "--class", "halfspace"][..], "two classes"),
        (&["data/adder.aag", "--class", "halfspace"], "not by queries"),
        (&[&wide, "--class", "halfspace"], "these columns make 599"),
        (&["data/loans.csv", "--class", "halfspace", "-k", "2"], "-k does not apply"),
        (&["data/loans.csv", "--class", "halfspace", "--certificate", &model], "two outputs"),
        (&["data/loans.csv", "--class", "tree", "--certificate", &proof], "only a halfspace"),
    ] {
        assert_refused(&[&["learn", "-o", &model], arguments].concat(), cause);
    }
}
