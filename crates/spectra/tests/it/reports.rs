//! Each report makes a short snapshot.

use hardcase_cube::{Class, Conjunction, Seed};
use hardcase_query::{BlackBox, Control, Result, Risk};
use hardcase_spectra::{Analysis, Budget, Learned, SparseSpectrum};

#[test]
fn an_and_of_two_inputs() -> Result<()> {
    let oracle = &mut BlackBox::new(30, Conjunction::new([(3, true), (17, true)]));
    let (budget, risk) = (Budget::frugal(Some(10_000)), Risk::new(0.01)?);
    let (seed, control) = (Seed::new(0), &Control::new());
    let analysis = Analysis::of(oracle, budget, None, risk, seed, control)?;
    let learned = Learned::by_queries(oracle, Class::tree(2), budget, risk, seed, control)?;
    let sparse = SparseSpectrum::recover(oracle, 10_000, 0, seed, control)?;
    insta::assert_snapshot!(format!("{analysis}\n\n{learned}\n\n{sparse}"));
    insta::assert_compact_json_snapshot!(sparse);
    Ok(())
}
