//! NumPy arrays.

use hardcase_io::{Columns, Input, Table, read_npy};
use ndarray::{Array2, ShapeBuilder, array};
use ndarray_npy::{WriteNpyExt, write_npy};
use proptest::prelude::*;

use crate::support::{assert_refused, codes, input, mutated, seeded, spelled, table};

fn saved(array: &impl WriteNpyExt) -> Vec<u8> {
    let mut bytes = Vec::new();
    array.write_npy(&mut bytes).unwrap();
    bytes
}

fn by_hand(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

#[test]
fn every_type_and_order_gives_the_same_sample() {
    let clean = codes(&table("0,1,1\n1,1,0\n", Some("last")).unwrap());
    let bits = array![[0u8, 1, 1], [1, 1, 0]];
    let fortran = Array2::from_shape_fn((2, 3).f(), |at| i64::from(bits[at]));
    let files = [
        saved(&bits),
        saved(&fortran),
        saved(&bits.mapv(|x| x == 1)),
        saved(&bits.mapv(|x| 2 * x as i8 - 1)),
        saved(&bits.mapv(i16::from)),
        saved(&bits.mapv(u32::from)),
        saved(&bits.mapv(f32::from)),
        saved(&bits.mapv(f64::from)),
    ];
    for bytes in files {
        assert_eq!(codes(&table(bytes, Some("last")).unwrap()), clean);
    }
}

#[test]
fn big_endian_and_half_precision_values_are_exact() {
    let read = |descr, data: &[u8]| read_npy(input(by_hand(descr, "(2,)", data))).unwrap();
    assert_eq!(read("'>i2'", &[1, 2, 0xff, 0xfe]), array![[258.0], [-2.0]]);
    assert_eq!(read("'<f2'", &[0x00, 0xbe, 0x01, 0x00]), array![[-1.5], [2f64.powi(-24)]]);
}

#[test]
fn false_and_unusable_headers_are_refused() {
    let nested = format!("{}1{}", "[".repeat(400), "]".repeat(400));
    let cases = [
        ("'<f8'", "(1099511627776, 4)", "the limits are"),
        ("'<f8'", "(1000000000,)", "the data ends before"),
        ("'|u1'", "(2,)", "bytes follow the array"),
        ("'|u1'", "(2, 2, 2)", "reshape it"),
        ("'|O'", "(1,)", "has type \"|O\""),
        (&nested, "(1,)", "named fields"),
    ];
    for (descr, shape, expected) in cases {
        assert_refused(read_npy(input(by_hand(descr, shape, &[0; 8]))), expected);
    }
    assert_refused(read_npy(input(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{")), "too long");
    let gap = saved(&array![[0.0, 1.0], [f64::NAN, 0.0]]);
    assert_eq!(spelled(&table(gap, Some("last")).unwrap().features()[0]), "0 ?");
}

#[test]
fn large_whole_numbers_stay_exact() {
    let signed = saved(&array![[i64::MAX, 0], [i64::MAX - 1, 1], [-7, 1]]);
    let column = table(signed, Some("last")).unwrap().features()[0].clone();
    assert_eq!(column.ordered().unwrap().ticks(), [-7, (1 << 63) - 2, (1 << 63) - 1]);
    let unsigned = saved(&array![[u64::MAX, 0], [0, 1]]);
    assert_eq!(
        spelled(&table(unsigned, Some("last")).unwrap().features()[0]),
        format!("{} 0", u64::MAX)
    );
}

#[test]
fn a_split_folder_is_a_labelled_table() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Input::open(folder.path());
    assert_refused(open(), "cannot open x.npy");
    write_npy(folder.path().join("x.npy"), &array![[0.5, 1.0], [1.5, 0.0]]).unwrap();
    write_npy(folder.path().join("y.npy"), &array![1i64, 0, 1]).unwrap();
    assert_refused(Table::read(open().unwrap(), &Columns::default()), "x.npy needs 2 labels");
    write_npy(folder.path().join("y.npy"), &array![1i64, 0]).unwrap();
    let data = Table::read(open().unwrap(), &Columns::default()).unwrap();
    assert_eq!(codes(&data), codes(&table("0.5,1,1\n1.5,0,0\n", Some("last")).unwrap()));

    std::fs::remove_file(folder.path().join("y.npy")).unwrap();
    let unlabelled = data.schema().read(open().unwrap(), &[1], &[]).unwrap();
    assert_eq!(spelled(&unlabelled.columns[0]), "1 0");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn arrays_round_trip(values in prop::collection::vec(-1e300..1e300, 60), width in 1..7usize, fortran: bool) {
        let array = Array2::from_shape_vec((60 / width, width).set_f(fortran), values).unwrap();
        prop_assert_eq!(read_npy(input(saved(&array))).unwrap(), array);
    }

    #[test]
    fn every_wanted_column_has_its_cells(rows in 2..200usize, width in 3..30usize, ignored in 0..2usize, fortran: bool, salt: u8) {
        let cell = |(row, column): (usize, usize)| match column + 1 == width {
            true => row as u8 % 2,
            false => ((row * 31 + column * column) as u8 ^ salt) >> (column % 7),
        };
        let bytes = Array2::from_shape_fn((rows, width).set_f(fortran), cell);
        let signed = bytes.mapv(u8::cast_signed);
        let columns = Columns { label: Some("last".into()), ignore: vec![ignored.to_string()], ..Columns::default() };
        let unsigned = bytes.mapv(f64::from);
        for (file, expected) in [(saved(&bytes), &unsigned), (saved(&signed), &signed.mapv(f64::from)), (saved(&unsigned), &unsigned)] {
            let table = Table::read(input(file), &columns).unwrap();
            for (feature, at) in table.features().iter().zip((0..width).filter(|&at| at != ignored)) {
                prop_assert_eq!(feature.numbers().unwrap().into_owned(), expected.column(at).to_vec());
            }
        }
    }

    #[test]
    fn no_mutation_panics(bytes in mutated(by_hand("'<i2'", "(2, 2)", &[0, 0, 1, 0, 1, 0, 0, 0]))) {
        if let Ok(data) = table(&bytes, Some("last")) {
            prop_assert!(data.rows() <= 8);
        }
    }
}
