//! Reading a data set's key, and the predictions to score against it.

use std::path::Path;

use hardcase_gaussian::Split;

use super::{Manifest, Source};
use crate::text::{counted, quoted};
use crate::{Error, Input, Labels, Reading, Result, is_npy, read_npy};

/// What scoring needs of a data set.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerKey {
    /// Its manifest.
    pub manifest: Manifest,
    /// The true class of each test row.
    pub truth: Vec<usize>,
}

impl AnswerKey {
    /// Reads `manifest.json` and `key/test.npy` in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let (manifest, path) = (Manifest::read(folder)?, folder.join("key/test.npy"));
        if !path.is_file() {
            let cause = "key/test.npy is missing; only a copy that still has its key can be scored";
            return Err(Error::new(folder.display(), cause));
        }
        let (truth, _) = read_predictions(Input::open(&path)?, None, &manifest)?;
        Ok(Self { manifest, truth })
    }
}

/// Reads one class for each test row of a data set.
///
/// They may be text, in the column that `label` names if there are several, or a `.npy` array. An array
/// with one column per class holds scores or probabilities, and the largest in each row is taken.
pub fn read_predictions(
    input: Input,
    label: Option<&str>,
    manifest: &Manifest,
) -> Result<(Vec<usize>, Reading)> {
    let (file, expected) = (input.name().to_owned(), manifest.rows.count(Split::Test));
    let (classes, reading) = if is_npy(&input) {
        from_array(input, manifest)?
    } else {
        from_text(input, label, manifest)?
    };
    if classes.len() as u64 != expected {
        let found = counted(classes.len(), "label");
        let hint = match classes.len() as u64 {
            count if count == manifest.rows.count(Split::Train) => {
                "; are they for the training rows?"
            }
            count if count - 1 == expected => {
                "; is the first line a header that looks like a class?"
            }
            _ => "",
        };
        return Err(Error::new(
            file,
            format!("it holds {found}, but the test split has {expected} rows{hint}"),
        ));
    }
    Ok((classes, reading))
}

fn from_array(input: Input, manifest: &Manifest) -> Result<(Vec<usize>, Reading)> {
    let (file, k) = (input.name().to_owned(), manifest.noise.classes());
    let array = read_npy(input)?;
    let class = |(row, values): (usize, ndarray::ArrayView1<f64>)| {
        let class = match values.len() {
            1 => numbered(values[0], k).ok_or_else(|| not_a_class(&values[0].to_string(), k)),
            _ if values.iter().any(|score| score.is_nan()) => Err("a score is not a number".into()),
            _ => Ok((0..k)
                .fold(0, |best, class| if values[class] > values[best] { class } else { best })),
        };
        class.map_err(|cause| Error::new(&file, cause).at_row(row))
    };
    let held = match array.ncols() {
        1 => "classes",
        columns if columns == k => "scores for each class; the largest is taken",
        columns => {
            let cause = format!("it has {columns} columns; save one class per row, or {k} scores");
            return Err(Error::new(file, cause));
        }
    };
    let classes = array.rows().into_iter().enumerate().map(class).collect::<Result<_>>()?;
    Ok((classes, Reading::new(&file, format!("{} (NumPy, {held})", counted(array.nrows(), "row")))))
}

fn from_text(
    input: Input,
    label: Option<&str>,
    manifest: &Manifest,
) -> Result<(Vec<usize>, Reading)> {
    let (file, k) = (input.name().to_owned(), manifest.noise.classes());
    let (labels, reading) = Labels::read_only_column(input, label)?;
    let names = match &manifest.source {
        Source::Gaussian { class_names: Some(names), .. } => &names[..],
        _ => &[],
    };
    // `y.npy` holds numbers, so a number is never taken for a name.
    let class = |name: &String| {
        let found = match name.parse() {
            Ok(number) => numbered(number, k),
            Err(_) => names.iter().position(|known| known == name),
        };
        found.ok_or_else(|| Error::new(&file, not_a_class(name, k)))
    };
    let classes: Vec<usize> = labels.classes().iter().map(class).collect::<Result<_>>()?;
    Ok((labels.indices().iter().map(|&index| classes[index]).collect(), reading))
}

fn numbered(value: f64, classes: usize) -> Option<usize> {
    (value.fract() == 0.0 && (0.0..classes as f64).contains(&value)).then_some(value as usize)
}

fn not_a_class(name: &str, classes: usize) -> String {
    format!(
        "{} is not a class: they are 0 to {}, as in the training labels",
        quoted(name),
        classes - 1
    )
}
