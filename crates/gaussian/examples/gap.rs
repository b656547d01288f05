//! Certifies a preset, then runs one learner on its points under each kind of labels.

use hardcase_gaussian::{
    CombLearner, DataSet, Error, Preset, Seed, Split, Variant, sampling_tolerance,
};

fn main() -> Result<(), Error> {
    let instance = Preset::Hard3.instance();
    let rows = Preset::Hard3.rows();
    let summary = instance.certify(sampling_tolerance(rows));
    if let Some(log10) = summary.log10_queries {
        println!(
            "At tolerance {:.4}, an SQ learner needs 10^{log10:.1} queries.",
            summary.tolerance
        );
    }
    for variant in [Variant::Clean, Variant::Invertible, Variant::Hard] {
        let data = DataSet::new(&instance, variant, Seed::new(0))?;
        let train = data.rows(Split::Train, 0..rows)?;
        let rule = CombLearner::new(instance.family()).fit(train.points.view(), &train.labels);
        let truth = data.distribution();
        let error = truth.error(&rule);
        let opt = truth.opt();
        let constant = truth.constant_error();
        println!("{variant:?} labels: error {error:.3}, opt {opt:.3}, constant {constant:.3}");
    }
    Ok(())
}
