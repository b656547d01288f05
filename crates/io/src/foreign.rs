//! Formats that have no reader here, because Python's libraries read them well.

use crate::{Input, Result};

/// How a file starts, what it then is, and what reads it.
const SIGNATURES: [(&[u8], &str, &str); 12] = [
    (b"PAR1", "a Parquet file", "pandas.read_parquet"),
    (b"ARROW1", "an Arrow (Feather) file", "pandas.read_feather"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook", "pandas.read_excel"),
    (b"\x6c\x1b\x01", "a PLINK .bed file", "bed_reader.open_bed (or use PLINK's recode A)"),
    (b"\x89HDF", "an HDF5 file", "h5py or pandas.read_hdf"),
    (b"MATLAB 5.0", "a MATLAB file", "scipy.io.loadmat"),
    (b"SQLite format", "an SQLite database", "pandas.read_sql"),
    (b"<stata_dta>", "a Stata file", "pandas.read_stata"),
    (b"$FL2", "an SPSS file", "pandas.read_spss"),
    (b"X\n\0\0\0", "an R data file", "pyreadr.read_r"),
    (b"RDX3\n", "an R data file", "pyreadr.read_r"),
    (b"##fileformat=VCF", "a VCF file", "scikit-allel (or use PLINK's recode A)"),
];

/// Refuses by name a file that is known to be neither delimited text nor a `.npy` array.
pub(crate) fn refuse(input: &Input) -> Result<()> {
    let bytes = input.peek();
    let contains = |part: &str| memchr::memmem::find(bytes, part.as_bytes()).is_some();
    let is_zip = bytes.starts_with(b"PK\x03\x04");
    let is_packed = matches!(bytes, [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..])
        || [&b"\xfd7zXZ"[..], b"\x28\xb5\x2f\xfd"].iter().any(|magic| bytes.starts_with(magic));
    let signed = SIGNATURES.iter().find(|(magic, ..)| bytes.starts_with(magic));
    let (format, reader) = match signed {
        Some(&(_, format, reader)) => (format, reader),
        None if is_zip && contains(".npy") => ("a NumPy .npz archive", "numpy.load"),
        None if is_zip && ["xl/", "[Content_Types]", "spreadsheet"].into_iter().any(contains) => {
            ("an Excel or OpenDocument workbook", "pandas.read_excel")
        }
        None if is_zip || is_packed => {
            return Err(input.error("this is an archive (zip, bzip2, xz or zstd); unpack it first"));
        }
        None if bytes.starts_with(b"HARDCASE") => {
            return Err(input.error("this is a hardcase model, not a table"));
        }
        None if matches!(bytes, [0x80, 2..=5, ..]) => ("a Python pickle", "pandas.read_pickle"),
        None => match text_format(&input.peek_text()) {
            Some(found) => found,
            None => return Ok(()),
        },
    };
    Err(input.error(format!(
        "this is {format}, which is not read here; load it in Python with {reader}, and save it as \
         CSV or .npy"
    )))
}

fn text_format(text: &str) -> Option<(&'static str, &'static str)> {
    let lines = text.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['%', '#'])).take(20);
    let first = lines.clone().next()?;
    let unspaced: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    if first.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("@relation")) {
        Some(("an ARFF file", "scipy.io.arff.loadarff"))
    } else if unspaced.starts_with("{\"") || unspaced == "[{\"" {
        Some(("JSON", "pandas.read_json"))
    } else if is_sparse_row(first) && lines.any(|line| line.matches(':').count() > 1) {
        Some(("a LIBSVM file", "sklearn.datasets.load_svmlight_file"))
    } else {
        None
    }
}

/// A label, and then only pairs such as `3:0.5`.
fn is_sparse_row(line: &str) -> bool {
    let is_pair = |word: &str| {
        word.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.parse::<u32>().is_ok()) && value.parse::<f64>().is_ok()
        })
    };
    let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#')).take(50);
    words.next().is_some_and(|label| label.split(',').all(|one| one.parse::<f64>().is_ok()))
        && words.all(is_pair)
}
