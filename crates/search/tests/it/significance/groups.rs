//! Rows that come in groups.

use super::*;

/// Patients with a risk of their own, and so many `visits` each. Column 0 is the arm, and column 1 says
/// whether a visit is in the later half.
#[derive(Clone, Copy)]
struct Trial {
    patients: u32,
    visits: fn(&mut dyn Rng) -> u32,
    treated: f64,
    /// The mean log odds, the half-width of the patients' own, and that of their drifts for each visit.
    logit: [f64; 3],
    effects: [f64; 2],
}

const PLAIN: Trial =
    Trial { patients: 60, visits: |_| 6, treated: 0.5, logit: [0.0, 3.0, 0.0], effects: [0.0; 2] };

impl Trial {
    fn draw(self, seed: Seed) -> Rows {
        let (rng, mut rows, mut groups) = (&mut seed.rng(), Rows::default(), Vec::new());
        for patient in 0..self.patients {
            let (arm, visits) = (rng.random_bool(self.treated), (self.visits)(rng));
            let [own, drift] = [1, 2].map(|at| self.logit[at] * rng.random_range(-1.0..1.0));
            for visit in 0..visits {
                let time = f64::from(visit) - f64::from(visits - 1) / 2.0;
                let x = [arm, time > 0.0].map(u8::from);
                let effect = self.effects[0] * f64::from(x[0]) + self.effects[1] * f64::from(x[1]);
                rows.push((x.into(), coin(self.logit[0] + own + drift * time + effect, rng), 0));
                groups.push(patient);
            }
        }
        Rows { groups: Some(groups), ..rows }
    }
}

#[test]
fn the_level_holds_however_the_rows_of_a_group_depend_on_each_other() {
    const TRIALS: u64 = 2000;
    let uneven = |rng: &mut dyn Rng| (1.0 / rng.random_range(0.01..1.0f64)) as u32;
    for (name, trial) in [
        ("equal groups", PLAIN),
        ("ten groups", Trial { patients: 10, visits: |_| 20, ..PLAIN }),
        ("very uneven groups", Trial { visits: uneven, ..PLAIN }),
        (
            "rare cases and arm",
            Trial { patients: 200, treated: 0.1, logit: [-9.0, 10.0, 0.0], ..PLAIN },
        ),
        ("each patient drifts", Trial { logit: [0.0, 1.0, 2.0], ..PLAIN }),
    ] {
        let alarms = count(TRIALS, |seed| trial.draw(seed).test(Class::junta(1)).structure);
        assert_at_most(LEVEL, alarms, TRIALS, name);
        let apart =
            |seed| Rows { groups: None, ..trial.draw(seed) }.test(Class::junta(1)).structure;
        assert!(count(400, apart) > 12, "{name} is no test of groups");
    }
}

#[test]
fn all_rows_show_what_one_row_of_each_group_would_not() {
    for (column, trial) in [
        (0, Trial { visits: |_| 20, logit: [0.0, 0.7, 0.0], effects: [0.9, 0.0], ..PLAIN }),
        (1, Trial { visits: |_| 20, effects: [0.0, 0.9], ..PLAIN }),
    ] {
        // The effect is five standard errors from all the rows, and under two from 60 of them.
        let found = count(100, |seed| {
            let found = trial.draw(seed).test(Class::junta(1));
            found.findings.first().is_some_and(|finding| finding.columns == [column])
        });
        assert!(found >= 90, "column {column}: {found} of 100");
    }
}
