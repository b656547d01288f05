//! Delimited tables.

use hardcase_core::{Control, ErrorKind};
use hardcase_io::{Columns, Result, Table, TableFile, TableOptions};
use hardcase_table::{Column, ColumnSource};
use proptest::prelude::*;

use crate::support::{
    assert_refused, codes, gzip, input, labelled_by, mutated, searchable, seeded, spelled, table,
};

const CLEAN: &str = "\
size,smokes,town,label
1.5,1,Oslo,1
2.25,0,Rome,0
1.5,0,Oslo,0
-3,1,Lima,1
2.25,1,Rome,0
-3,0,Oslo,1
";

fn each_line(edit: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(at, line)| edit(at, line) + "\n").collect()
}

fn respelled(zero: &str, one: &str) -> String {
    let spell = |cell| match cell {
        "0" => zero,
        "1" => one,
        _ => cell,
    };
    CLEAN
        .lines()
        .map(|line| line.split(',').map(spell).collect::<Vec<_>>().join(",") + "\n")
        .collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn the_clean_table_has_the_right_values() {
    let table = table(CLEAN, None).unwrap();
    assert_eq!(table.schema().names(), ["size", "smokes", "town"]);
    assert_eq!(*table.features()[0].numbers().unwrap(), [1.5, 2.25, 1.5, -3.0, 2.25, -3.0]);
    assert_eq!(spelled(&table.features()[1]), "1 0 0 1 1 0");
    assert_eq!(spelled(&table.features()[2]), "Oslo Rome Oslo Lima Rome Oslo");
    assert_eq!(table.labels().indices(), [1, 0, 0, 1, 0, 1]);
}

#[test]
fn every_way_of_saving_gives_the_same_sample() {
    let indexed = |corner: &str, separator: &str| {
        each_line(|at, line| match at {
            0 => format!("{corner}{line}"),
            _ => format!("\"{at}\",{line}"),
        })
        .replace(',', separator)
    };
    let texts = [
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ",\t"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('-', "−"),
        CLEAN.replace("1.5", "15e-1"),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("# {CLEAN}"),
        format!("# {}", CLEAN.replace(',', " ")),
        format!("{CLEAN},,,\n,,,\n"),
        format!("sep=,\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("Survey\n{CLEAN}"),
        format!("Survey,,,\n,,,\n{CLEAN}"),
        format!("Survey of towns, people, habits, and sizes\n\n{CLEAN}"),
        format!("Exported,2024-01-02\nRows,6\n\n{CLEAN}"),
        format!("A survey of people in three towns\n{}", CLEAN.replace(',', " ")),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|at, line| format!("{line}{}", if at == 0 { "" } else { "," })),
        each_line(|_, line| format!("  {} ", line.replace(',', " "))),
        indexed(",", ","),
        indexed("\"\",", ";"),
        indexed("Unnamed: 0,", ","),
        indexed("", " "),
        indexed("", "\t"),
        respelled("-1", "+1"),
        respelled("0.0", "1.0"),
        respelled("FALSE", "TRUE"),
        respelled("no", "Yes").replacen("Yes", "YES", 2),
    ];
    let packed = [gzip(CLEAN), utf16(CLEAN, u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes)];
    let clean = searchable(CLEAN, None).unwrap();
    for bytes in texts.map(String::into_bytes).into_iter().chain(packed) {
        let text = String::from_utf8_lossy(&bytes);
        let data = searchable(&bytes, None).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(codes(&data), codes(&clean), "{text}");
        assert_eq!(data.schema().names(), clean.schema().names(), "{text}");
        let again = clean.schema().read(input(&bytes), &[2], &[]).unwrap();
        assert!(spelled(&again.columns[0]).starts_with("Oslo Rome Oslo Lima Rome Oslo"), "{text}");
    }
}

#[test]
fn a_table_with_no_header_needs_its_label_named() {
    let bare = CLEAN.split_once('\n').unwrap().1;
    assert_refused(searchable(bare, None), "no header, so say where the labels are");
    let clean = codes(&table(CLEAN, None).unwrap());
    for (text, label) in
        [(bare.to_owned(), "last"), (bare.into(), "3"), (format!("Survey\n{bare}"), "3")]
    {
        let data = searchable(text, Some(label)).unwrap();
        assert_eq!((&codes(&data), data.schema().names()), (&clean, vec!["x0", "x1", "x2"]));
    }
    let words = "p,x,s\ne,x,y\ne,b,s\np,b,y\n";
    assert_eq!(searchable(words, Some("first")).unwrap().rows(), 4);
    assert_eq!(searchable(format!("kind,cap,skin\n{words}"), Some("kind")).unwrap().rows(), 4);
}

#[test]
fn numbers_can_be_column_names() {
    for header in ["0,1,2", "0,1,label", "400,402,outcome"] {
        let data = searchable(format!("{header}\n0,1,1\n1,0,0\n0,0,1\n"), None).unwrap();
        assert_eq!(data.rows(), 3, "{header}");
    }
    let slip = "ca. 5,3,9,1\n4,2,8,0\n5,3,8,1\n4,3,9,0\n";
    assert_refused(searchable(slip, Some("last")), "line 1, column 0: \"ca. 5\" is not a number");
    assert_eq!(searchable("0,1,2\n0,1,1\n1,0,2\n", Some("last")).unwrap().rows(), 3);
}

#[test]
fn the_label_is_found_by_its_usual_names() {
    let features = |header: &str, label| {
        let data = searchable(format!("{header}\n0,1,1\n1,0,0\n"), label)?;
        Result::<_>::Ok(data.schema().names().join(" "))
    };
    assert_eq!(features("a,Target,b", None), Ok("a b".into()));
    assert_eq!(features("x,y,class", None), Ok("x y".into()));
    assert_eq!(features("y,a,b", None), Ok("a b".into()));
    assert_eq!(features("a,b,c", None), Ok("a b".into()));
    assert_eq!(features("a,b,c", Some("first")), Ok("b c".into()));
    assert_eq!(features("a,b,c", Some("B")), Ok("a c".into()));
    assert_refused(features("class,b,label", None), "both \"label\" and \"class\"");
    assert_refused(features("a,b,c", Some("d")), "there is no column \"d\"");
    assert_refused(features("a,a,c", None), "columns 0 and 1 are both called \"a\"");
}

#[test]
fn what_is_ambiguous_is_refused_with_its_place() {
    let cases = [
        ("2.25,0,Rome", "big,0,Rome", "t, line 3, column \"size\": \"big\" is not a number"),
        ("label\n", "label\ncm,,,\n", "line 2, column \"size\": \"cm\" is not a number"),
        ("Lima,1\n", "Lima,1\nsize,smokes,town,label\n", "line 6: the header is repeated"),
        ("2.25,0,Rome", "ca. 2,0,Rome", "line 3, column \"size\": \"ca. 2\" is not a number"),
        ("Rome,0\n1.5", "Rome\n1.5", "line 3, column \"label\": the row has 3 cells"),
        ("Rome,0\n1.5", "Rome,0,7\n1.5", "line 3: the row has 5 cells"),
        (
            "Lima,1",
            "Lima,None",
            "line 5, column \"label\": \"None\" may be a class, or a missing label; see missing",
        ),
        ("Lima", "\"Lima", "line 5: a quote opens here"),
        ("size,", "", "line 1: the header has 3 names for 4 columns"),
    ];
    for (old, new, expected) in cases {
        for ending in ["\n", "\r\n", "\r"] {
            assert_refused(
                searchable(CLEAN.replacen(old, new, 1).replace('\n', ending), None),
                expected,
            );
        }
    }
    assert_refused(searchable("", None), "the file is empty");
    assert_refused(searchable("a,b\n", None), "no rows");
    assert_refused(searchable(b"a,b\n1,0\ncaf\xe9,1\n", None), "line 3: this is not UTF-8");
    assert_refused(searchable("0,1\n0,1,1\n1,0,0\n1,1,0\n", Some("last")), "line 1");
    assert_eq!(table("0,1,\n0,1,1\n1,0,0\n1,1,0\n", Some("last")).unwrap().unlabelled(), [0]);
}

#[test]
fn identifiers_and_dressed_numbers_are_not_features() {
    let table = |name: &str, cell: fn(usize) -> String| {
        let rows = (0..30).map(|row| format!("{}\t{}\t{}\n", cell(row), row % 3, row % 2));
        format!("{name}\ta\ty\n{}", rows.collect::<String>())
    };
    let counter = table("n", |row| row.to_string());
    let gapped = table("id", |row| if row == 7 { String::new() } else { row.to_string() });
    assert_refused(searchable(gapped, None), "identifier");
    assert!(searchable(&counter, None).is_ok());
    assert_refused(searchable(table("user_id", |row| (row * row).to_string()), None), "identifier");
    assert_refused(searchable(table("who", |row| format!("p{row}")), None), "identifier");
    assert_refused(searchable(table("x", |row| format!("{row}.5 cm")), None), "units");
    assert_refused(searchable(table("x", |row| format!("1,{}", 100 + row)), None), "thousands");
    assert!(searchable(table("area", |row| (row * row).to_string()), None).is_ok());
    assert!(searchable(table("doors", |row| ["2", "3", "5more"][row % 3].into()), None).is_ok());

    let columns = Columns { ignore: vec!["n".into()], ..Columns::default() };
    let data = Table::read(input(counter), &columns).unwrap();
    assert_eq!(data.schema().names(), ["a"]);
}

#[test]
fn real_columns_are_cut_at_their_quartiles_whatever_the_labels() {
    for period in [1, 7] {
        let rows = (1..=40).map(|row| format!("{row}.5,{}\n", row / period % 2));
        let table = table(format!("x,y\n{}", rows.collect::<String>()), None).unwrap();
        let coded = table.coded().unwrap().swap_remove(0);
        assert_eq!(
            coded.coding.names(),
            ["(-∞, 10.5]", "(10.5, 20.5]", "(20.5, 30.5]", "(30.5, ∞)"]
        );
        assert!(coded.codes.iter().copied().eq((0..40).map(|row| row / 10)));
    }
    let repeats = table("a,b,y\nyes,0,1\nno,0,1\nYES,-0.0,0\n", None).unwrap();
    assert_eq!(hardcase_table::row_ids(3, repeats.features()), [0, 1, 0]);
}

#[test]
fn a_model_finds_its_columns_and_every_row() {
    let schema = table(CLEAN, None).unwrap().schema().clone();
    let read = |text: &str| {
        let frame = schema.read(input(text), &[0, 2], &[])?;
        Result::<_>::Ok(frame.columns.iter().map(spelled).collect::<Vec<_>>().join(" / "))
    };
    for text in [
        "Town,note,size\nOslo,,1.50\nRome,?,2.25\n",
        "size,smokes,town,label\n1.5,1,Oslo,\n2.25,0,Rome,\n\n",
        "1.5,1,Oslo\n2.25,0,Rome\n",
        "1.5,1,Oslo,0\n2.25,0,Rome,0\n",
    ] {
        assert_eq!(read(text).unwrap(), "1.5 2.25 / Oslo Rome", "{text}");
    }
    assert_eq!(
        read("size,town\n,\n1,Oslo\n\n,\n2,Rome\n,\n").unwrap(),
        "? 1 ? 2 ? / ? Oslo ? Rome ?"
    );
    let alone = schema.read(input("size\n1\n\n\"\"\n2\n\n"), &[0], &[]).unwrap();
    assert_eq!(spelled(&alone.columns[0]), "1 ? ? 2");
    assert_refused(read("size,smokes,city\n1.5,1,Oslo\n"), "not here: \"town\"");
    assert_refused(read("1.5,1\n"), "has 2 columns, but the model takes 3");
}

/// Each feature's cells, and then the classes.
fn read_with(bytes: impl AsRef<[u8]>, options: TableOptions) -> Result<Vec<String>> {
    let table =
        Table::read(TableFile { input: input(bytes), options }, &labelled_by(Some("last")))?;
    Ok(table.features().iter().map(spelled).chain([table.labels().classes().join(" ")]).collect())
}

#[test]
fn gaps_are_missing_values_and_the_marks_can_be_replaced() {
    let text = "n,land,y\n1,NA,a\nNA,DK,b\n-9.0,,a\n,DK,null\n2,?,b\n";
    let marked = |marks: &[&str]| {
        let missing = marks.iter().map(|&mark| mark.into()).collect();
        read_with(text, TableOptions { missing, ..TableOptions::default() }).unwrap()
    };
    assert_eq!(marked(&[]), ["1 ? -9 2", "? DK ? ?", "a b"]);
    assert_eq!(marked(&["-9", "?"]), ["1 ? ? ? 2", "NA DK ? DK ?", "a b null"]);
}

#[test]
fn each_inferred_part_can_be_stated() {
    let header = |header| TableOptions { header, ..TableOptions::default() };
    let numbered = "0,1,3\n0.5,1.5,0.0\n2.5,0.5,1.0\n";
    assert_refused(read_with(numbered, header(None)), "line 1: this row may be data");
    assert_eq!(read_with(numbered, header(Some(true))).unwrap(), ["0.5 2.5", "1.5 0.5", "0.0 1.0"]);
    assert_eq!(read_with(numbered, header(Some(false))).unwrap()[0], "0 0.5 2.5");
    assert_eq!(read_with("red,a\nblue,b\n", header(Some(false))).unwrap(), ["red blue", "a b"]);
    assert_eq!(read_with("x,y\nx,a\nz,y\n", header(Some(true))).unwrap(), ["x z", "a y"]);

    let delimited = TableOptions { delimiter: Some(';'), ..TableOptions::default() };
    assert_eq!(read_with("at,in;y\na,1,2;0\nb,3,4;1\n", delimited).unwrap()[0], "a,1,2 b,3,4");
    let western = b"x,y\n1,\xe9t\xe9\n2,hiver\n";
    assert_refused(read_with(western, TableOptions::default()), "see encoding");
    let encoded = |name: &str| TableOptions { encoding: Some(name.into()), ..Default::default() };
    assert_eq!(read_with(western, encoded("latin-1")).unwrap()[1], "hiver été");
    assert_refused(read_with(western, encoded("utf-8")), "not UTF-8");
    // Replacing the malformed bytes would make one town of these two.
    let towns = b"town,y\nOslo,0\nB\xe4r ,1\nB\xf6r ,0\n";
    assert_refused(read_with(towns, encoded("euc-kr")), "line 3: this is not EUC-KR text");
    let half_a_pair = [utf16("x,y\n1,", u16::to_le_bytes), vec![0, 0xd8, b'\n', 0]].concat();
    assert_refused(read_with(half_a_pair, Default::default()), "line 2: this is not UTF-16LE");
    assert_refused(read_with(western, encoded("klingon")), "the encoding must be");
}

#[test]
fn the_lines_above_a_table_can_be_stated() {
    let skipping = |lines| TableOptions { skip: Some(lines), ..TableOptions::default() };
    let clean = read_with(CLEAN, TableOptions::default()).unwrap();
    for ending in ["\n", "\r\n", "\r"] {
        // This title is as wide as the table, and opens a quote.
        let text = format!("from,to,\"by,on\n2020,2021,me,1\n{CLEAN}").replace('\n', ending);
        assert_eq!(read_with(&text, skipping(2)).unwrap(), clean);
        assert_refused(read_with(text.replace("-3,1", "big,1"), skipping(2)), "line 7");
        assert_refused(read_with(&text, skipping(usize::MAX)), "the file is empty below");
    }
    assert_refused(read_with(format!("Survey\n{CLEAN}"), skipping(0)), "line 2");
}

#[test]
fn a_read_can_be_cancelled() {
    let control = Control::new();
    assert!(Table::read(input(CLEAN).under(&control), &Columns::default()).is_ok());
    control.cancel();
    let error = Table::read(input(CLEAN).under(&control), &Columns::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn decimal_commas_and_lists_do_not_pass_for_separators() {
    let read = |text| read_with(text, Default::default()).unwrap();
    assert_eq!(read("x;a;b;y\n7,5;u;v;p\n1,25;v;u;q\n2,5;u;u;q\n")[0], "7.5 1.25 2.5");
    assert_eq!(read("a,tags,y\nu,r;s,p\nv,r;t,q\nu,r;s,q\n")[1], "r;s r;t r;s");
}

#[test]
fn years_after_a_word_are_a_header() {
    let text =
        "land,2001,2002,2003,2004\nPeru,2.5,,2.1,1\nGuam,,,,\nMali,6.5,6.1,6,0\nFiji,3.1,3,3,0\n";
    assert_eq!(table(text, None).unwrap().schema().names(), ["land", "2001", "2002", "2003"]);
}

#[test]
fn a_padded_quote_still_hides_its_separator() {
    let read = read_with("a, town, y\n1, \"Bath, UK\", 0\n2,\t\"Rome\", 1\n", Default::default());
    assert_eq!(read.unwrap(), ["1 2", "Bath, UK Rome", "0 1"]);
}

#[test]
fn a_plink_file_has_its_phenotype_as_the_label() {
    let rows = "f a 0 0 1 2 NA\nf b 0 0 2 1 1\nf c 0 0 1 -9 2\nf d 0 0 2 0 1\n";
    let table = table(format!("FID IID PAT MAT SEX PHENOTYPE rs1_A\n{rows}"), None).unwrap();
    assert_eq!(table.schema().names(), ["SEX", "rs1_A"]);
    assert_eq!((table.labels().indices(), table.unlabelled()), (&[1, 0][..], &[2, 3][..]));
    assert_eq!(spelled(&table.features()[1]), "? 1");

    // Whoever gives the marks may have a score of 0, 1 or 2.
    let options = TableOptions { missing: vec!["-9".into()], ..TableOptions::default() };
    let input = input(format!("FID IID PAT MAT SEX PHENOTYPE rs1_A\n{rows}"));
    let scores = Table::read(TableFile { input, options }, &Columns::default()).unwrap();
    assert_eq!(scores.labels().classes(), ["0", "1", "2"]);
}

#[test]
fn other_formats_are_refused_by_name() {
    for (start, name) in [
        (&b"+1 1:0.5 2:0.3\n-1 2:1\n"[..], "LIBSVM"),
        (b"PK\x03\x04\0\0x.npy", ".npz"),
        (b"PK\x03\x04\0\0[Content_Types].xml", "Excel"),
        (b"PK\x03\x04\0\0data.csv", "unpack it"),
        (b"\x6c\x1b\x01\xff", "PLINK .bed"),
        (b"PAR1\x15", "Parquet"),
        (b"% Iris\n@RELATION iris\n", "ARFF"),
        (b"[\n {\"a\": 1}]", "JSON"),
    ] {
        assert_refused(table(start, Some("first")), name);
    }
    assert!(table("1,10:30,11:45\n0,10:30,12:00\n", Some("first")).is_ok());
}

#[test]
fn a_column_changes_its_storage_without_losing_a_cell() {
    // Few values, then many, and in the second column a word only at the very end.
    let cell = |row: usize| if row < 70_000 { row % 3 } else { row };
    let rows: String =
        (0..71_000).map(|row| format!("{0},{0},{1}\n", cell(row), row % 2)).collect();
    let text = format!("a,b,y\n{rows}NA,oops,1\n");
    assert_refused(table(&text, None), "line 71002, column \"b\": \"oops\" is not a number");
    let columns = Columns { ignore: vec!["b".into()], ..Columns::default() };
    let table = Table::read(input(text), &columns).unwrap();
    let numbers = table.features()[0].numbers().unwrap();
    assert!(numbers[..71_000].iter().copied().eq((0..71_000).map(|row| cell(row) as f64)));
    assert!(numbers[71_000].is_nan());
}

#[test]
fn blocks_join_without_a_seam() {
    for ending in ["\n", "\r\n", "\r"] {
        let row = |row: usize| format!("{},\"a{ending}b{}\",{}{ending}", row % 7, row % 3, row % 2);
        let text = format!("x,w,y{ending}{}", (0..150_000).map(row).collect::<String>());
        let cycle = |period| Vec::from_iter((0..150_000).map(|row| (row % period) as u8));
        assert!(codes(&table(&text, None).unwrap()).unwrap() == [7, 3, 2].map(cycle));
        assert_refused(searchable(text + "1,a", None), "line 300002, column \"y\"");
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn quoted_words_come_back_as_written(
        words in prop::collection::vec("w[a-z,;\"\t\n |é]{0,6}[0-9]", 1..12),
        separator in prop::sample::select(&[",", ";", "\t", " "][..]),
        ending in prop::sample::select(&["\n", "\r\n", "\r"][..]),
    ) {
        let row = |word: &String| format!("7{separator}\"{}\"{ending}", word.replace('"', "\"\""));
        let text = format!("x{separator}word{ending}{}", words.iter().map(row).collect::<String>());
        let frame = Table::read_labels(input(text), &labelled_by(Some("word")), &[]).unwrap();
        let labels = hardcase_table::Labels::new(&frame.columns[0]).unwrap();
        let read: Vec<_> = labels.indices().iter().map(|&class| &labels.classes()[class]).collect();
        prop_assert_eq!(read, words.iter().collect::<Vec<_>>());
    }

    #[test]
    fn a_written_class_is_read_back_and_commands_nothing(
        name in r#"['=+@-]{0,2}(\\u\{1b\}|\\u\{5c\}|\r\n|[a-c,;|"\\ \t\n\r\x1b\u{202e}é]){1,6}z"#
            .prop_filter("padding is not kept", |name: &String| name.trim() == name),
    ) {
        let cell = hardcase_io::csv_cell(&name);
        let unquoted = cell.strip_prefix('"').unwrap_or(&cell);
        prop_assert!(!unquoted.starts_with(['=', '+', '-', '@', '\t', '\r']));
        prop_assert!(!cell.replace("\r\n", "").contains(['\r', '\x1b', '\u{202e}']), "{}", cell);
        let frame = Table::read_labels(input(format!("x,y\n1,{cell}\n")), &labelled_by(None), &[]);
        prop_assert_eq!(spelled(&frame.unwrap().columns[0]), name);
    }

    #[test]
    fn numbers_round_trip_exactly(values in prop::collection::vec(prop::num::f64::NORMAL, 2..80), separator in "[,;\t ]") {
        let row = |(at, x): (usize, &f64)| format!("{x:e}{separator}{x}{separator}{}\n", at % 2);
        let rows: String = values.iter().enumerate().map(row).collect();
        for feature in table(format!("a{separator}b{separator}y\n{rows}"), None).unwrap().features() {
            prop_assert_eq!(&*feature.numbers().unwrap(), &values[..]);
        }
    }

    #[test]
    fn no_mutation_panics(
        bytes in prop_oneof![
            mutated(CLEAN.into()),
            mutated(b"# a b\n\"1\" 0 1\n\"2\" 1 0\n".into()),
            mutated(b",0,1\n0,1,1\n1,0,0".into()),
            mutated(gzip(CLEAN)),
            mutated(utf16(CLEAN, u16::to_le_bytes)),
        ],
    ) {
        for label in [None, Some("last")] {
            if let Ok(data) = searchable(&bytes, label) {
                prop_assert!(data.rows() <= 12);
                _ = data.schema().read(input(&bytes), &[0], &[]);
            }
        }
    }
}

#[test]
fn what_could_be_misread_is_refused() {
    let refused = |text: &str, cause| assert_refused(searchable(text, None), cause);
    refused("x,y,species\n1,0,a\n2,1,b\n1,1,a\n", "could be the labels");
    refused("a,label\n1,1.1\n0,1.10\n1,2.5\n", "may be one number, or two codes; see categorical");
    refused(
        "a;label\n1.200;0\n80;1\n1.500;0\n",
        "line 2, column \"a\": \"1.200\" may have a decimal point",
    );
    refused("zip,label\n01,0\n1,1\n2,0\n", "\"01\" and \"1\" may be one number, or two codes");
    refused("bits label\n0110 1\n1011 0\n0001 0\n", "strings of 4 bits");
    refused("a,ill,note\n1,0,\n0,1,late\n1,1,\n0,0,early\n", "last column would be the labels");
    refused("a,ill,\n1,0,\n0,1,x\n1,1,\n0,0,y\n", "it has no name");
    refused("a,label\n\"1,000\",0\n\"1,000\",1\n500,0\n500,1\n", "thousands");
}

#[test]
fn a_lone_column_may_hold_decimal_commas_or_spaces() {
    let schema = table("a;label\n0,1;0\n0,2;0\n0,8;1\n0,9;1\n", None).unwrap().schema().clone();
    let read = |text| spelled(&schema.read(input(text), &[0], &[]).unwrap().columns[0]);
    assert_eq!(read("a\n0,1\n0,2\n0,8\n0,9\n"), "0.1 0.2 0.8 0.9");
    assert_eq!(read("a\n31 Jan 2024\n1 Feb 2024\n"), "31 Jan 2024 1 Feb 2024");
}

#[test]
fn none_is_a_class_or_a_missing_label_as_the_user_says() {
    let text = "x,pain\n1,None\n2,Mild\n3,Severe\n";
    for (mark, classes) in [("", "Mild None Severe"), ("None", "Mild Severe")] {
        let options = TableOptions { missing: vec![mark.into()], ..TableOptions::default() };
        assert_eq!(read_with(text, options).unwrap()[1], classes);
    }
}

#[test]
fn a_header_is_what_does_not_fit_its_columns() {
    let rows = |text: &str| table(text, Some("last")).map(|table| table.rows());
    assert_eq!(rows("crew,a\n1st,b\ncrew,a\n2nd,b\n3rd,a\n"), Ok(5));
    assert_eq!(rows("1st,kind\n2nd,a\n3rd,b\n2nd,a\n"), Ok(3));
    assert_eq!(rows("land,2000,2001\nPeru,low,a\nMali,low,b\n"), Ok(2));
    assert_refused(rows("land,2000\nPeru,0\nMali,1\nPeru,1\n"), "see header");
}

#[test]
fn a_first_row_of_dates_is_data() {
    let bare = "2024-01-01,a\n2024-01-02,b\n2024-01-03,c\n";
    assert_eq!(table(bare, Some("last")).unwrap().rows(), 3);
    assert_eq!(table(format!("day,kind\n{bare}"), None).unwrap().rows(), 3);
    let wide = table("land,2024-01-01,2024-01-02\nPeru,3,1\nPeru,5,0\nland,1,1\n", None).unwrap();
    assert_eq!(wide.schema().names(), ["land", "2024-01-01"]);
}

proptest! {
    #![proptest_config(seeded(400))]

    /// A file's numbers are parsed early, for speed. That must not show.
    #[test]
    fn a_file_and_strings_in_memory_give_the_same_column(
        cells in prop::sample::select(&[
            "-?[0-9]{1,3}(\\.[0-9]{1,2})?", "[1-9]|inf|-Inf", "-?900719925474099[0-9]|[0-9]", "0[0-9]{2}",
            "202[34]-0[1-9]-[12][0-8]", "[12][0-8]/0[1-9]/2024", "[01][0-9]:[0-5]0", "[a-c]|3\\.10?", "[1-3]{1,2}|x",
        ][..]).prop_flat_map(|cell| prop::collection::vec(prop::option::weighted(0.9, cell), 4..60)),
    ) {
        let labels = Vec::from_iter((0..cells.len()).map(|row| row % 2));
        let row = |(cell, label): (&Option<String>, _)| format!("{},{label}\n", cell.as_deref().unwrap_or("NA"));
        let text = format!("cell,label\n{}", String::from_iter(cells.iter().zip(&labels).map(row)));
        let in_memory = Table::new(vec![Column::new("cell", cells)], Column::new("label", labels));
        let seen = |table: Result<Table>| {
            let column = table.ok()?.features()[0].clone();
            let (values, codes) = column.distinct();
            Some((values.into_owned(), codes.into_owned()))
        };
        prop_assert_eq!(seen(table(&text, None)), seen(in_memory), "{}", text);
    }
}
