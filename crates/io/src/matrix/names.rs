//! What the headings of a matrix can mean.

use hardcase_table::value::counts_up;

const TRUE_WORDS: [&str; 8] =
    ["true", "truth", "actual", "real", "clean", "gold", "reference", "ref"];
const OBSERVED_WORDS: [&str; 8] =
    ["pred", "predicted", "prediction", "observed", "obs", "noisy", "given", "output"];
/// What may stand beside one of those in the name of an axis.
const NEUTRAL_WORDS: [&str; 8] =
    ["", "y", "label", "labels", "class", "classes", "value", "ground"];
const JOINTS: [char; 6] = [' ', '_', ':', '.', '=', '-'];

/// Whether these are what R, polars or MATLAB call the columns of a bare matrix.
pub(super) fn is_generated(names: &[String]) -> bool {
    let numbered = |prefix: &str| {
        let numbers: Option<Vec<_>> = names.iter().map(|name| name.strip_prefix(prefix)).collect();
        // R also puts an X before a name that is a number, and it counts from 1.
        numbers.is_some_and(|numbers| counts_up(&numbers) && (prefix, numbers[0]) != ("X", "0"))
    };
    !names.is_empty() && ["V", "X", "Var", "column_"].into_iter().any(numbered)
}

/// Whether a heading such as `y_true` or `Predicted class` stands for the true class, for the
/// observed label, or for neither.
pub(super) fn is_truth(heading: &str) -> Option<bool> {
    let heading = heading.to_lowercase();
    let words: Vec<_> =
        heading.split(JOINTS).filter(|word| !NEUTRAL_WORDS.contains(word)).collect();
    let [word] = words[..] else { return None };
    (TRUE_WORDS.contains(&word) || OBSERVED_WORDS.contains(&word))
        .then(|| TRUE_WORDS.contains(&word))
}

/// Removes a word such as `True` or `pred` that all the names open or end with, and returns
/// whether it [is the truth](is_truth).
pub(super) fn strip_role(names: &mut [String]) -> Option<bool> {
    type Split = fn(&str) -> Option<(&str, &str)>;
    let splits: [Split; 2] =
        [|name| name.split_once(JOINTS), |name| name.rsplit_once(JOINTS).map(|(a, b)| (b, a))];
    let (role, rests) = splits.into_iter().find_map(|split| {
        let role = is_truth(split(names.first()?)?.0)?;
        let rest = |name: &String| {
            let (word, rest) = split(name)?;
            (is_truth(word) == Some(role)).then(|| rest.trim().to_owned())
        };
        Some((role, names.iter().map(rest).collect::<Option<Vec<_>>>()?))
    })?;
    names.clone_from_slice(&rests);
    Some(role)
}
