//! `hardcase audit`. A sound learner fails an audit here with probability at most 0.001.

use crate::run::{assert_refused, json, text};

#[test]
fn the_built_in_learners_get_their_verdicts() {
    for (learner, verdict) in [
        ("erm", "passed"),
        ("query-first", "passed"),
        ("moment-tester", "passed"),
        ("naive-influence", "unsound"),
        ("naive-fourier", "unsound"),
        ("check-or-reject", "incomplete"),
        ("naive-logistic", "unsound"),
        ("naive-queries", "unsound"),
        ("logistic-or-reject", "incomplete"),
    ] {
        let found = json(&["audit", "--learner", learner, "--runs", "10"]);
        assert_eq!(found["verdict"], verdict, "{learner}");
        assert_eq!(found["failure"].is_null(), verdict == "passed", "{learner}");
    }
}

#[test]
fn the_halfspace_tester_passes() {
    let found = json(&["audit", "--learner", "halfspace-tester", "--inputs", "3", "--runs", "4"]);
    assert_eq!(found["verdict"], "passed");
    assert_eq!(
        (&found["input"]["class"], &found["input"]["c"]),
        (&"halfspace".into(), &4.0.into())
    );
}

#[test]
fn a_test_of_moments_falls_to_a_hidden_direction_on_every_seed() {
    for seed in 0..10 {
        let report = text(&["audit", "--learner", "naive-logistic", "--seed", &seed.to_string()]);
        assert!(report.contains("Verdict: unsound") && report.contains("teeth"), "{report}");
    }
}

#[test]
fn every_class_can_be_audited_at_any_factor() {
    let verdict =
        |args: &[&str]| json(&[&["audit", "--runs", "10"], args].concat())["verdict"].take();
    for class in ["junta", "tree", "conjunction", "majority", "dnf"] {
        let args =
            ["--learner", "query-first", "--class", class, "-k", "2", "--inputs", "10", "-c", "2"];
        assert_eq!(verdict(&args), "passed", "{class}");
    }
}

#[test]
fn reports() {
    for learner in ["query-first", "naive-influence", "check-or-reject"] {
        insta::assert_snapshot!(learner, text(&["audit", "--learner", learner, "-k", "2"]));
    }
}

#[test]
fn a_failure_replays_from_its_seed_on_any_number_of_threads() {
    let args = ["audit", "--learner", "naive-influence", "--runs", "10", "--seed", "7"];
    let found = json(&args);
    assert_eq!(json(&[&args[..], &["--threads", "1"]].concat()), found);
    let seed = found["failure"]["seed"].as_str().unwrap();
    let mut replayed = json(&["audit", "--learner", "naive-influence", "--replay", seed]);
    replayed.as_object_mut().unwrap().remove("input");
    assert_eq!(replayed, found["failure"]);
}

#[test]
fn bad_parameters_are_refused() {
    assert_refused(&["audit"], "--learner");
    assert_refused(&["audit", "--learner", "erm", "--", "true"], "cannot be used with");
    for (flag, value, cause) in [
        ("--epsilon", "0.5", "a constant meets"),
        ("--epsilon", "0", "additive error"),
        ("--delta", "0.6", "δ below 1/2"),
        ("-c", "0.5", "at least 1"),
        ("-k", "41", "at least 41 variables"),
        ("-k", "20", "limit"),
        ("--inputs", "1000000", "4096 variables"),
        ("--runs", "0", "from 1 to"),
    ] {
        assert_refused(&["audit", "--learner", "erm", flag, value], cause);
    }
    assert_refused(
        &["audit", "--learner", "moment-tester", "--inputs", "40"],
        "at most 11 variables",
    );
    for (learner, flag, value, cause) in [
        ("erm", "--class", "halfspace", "learns on the cube"),
        ("halfspace-tester", "--class", "parity", "learns halfspaces"),
        ("halfspace-tester", "-k", "2", "-k does not apply"),
        ("halfspace-tester", "--inputs", "1", "from 2 to"),
        ("naive-logistic", "--inputs", "21", "at most 20 variables"),
    ] {
        assert_refused(&["audit", "--learner", learner, flag, value], cause);
    }
}

#[cfg(unix)]
mod programs {
    use super::*;

    /// Arguments that audit a shell script, on an instance small enough for one.
    fn script<'a>(options: &[&'a str], script: &'a str) -> Vec<&'a str> {
        let sizes = ["audit", "-k", "1", "--inputs", "6", "--epsilon", "0.25", "--runs", "8"];
        [&sizes, options, &["--", "sh", "-c", script]].concat()
    }

    /// Finds the variable that agrees or disagrees most with the labels. It also checks that its
    /// first line is as documented, and that queries agree with examples.
    const BEST_VARIABLE: &str = r#"
        read n class k epsilon delta c seed
        [ "$n $class $k $epsilon $delta $c" = "6 parity 1 0.25 0.1 1" ] && [ "$seed" -ge 0 ] || exit 9
        # With a 1 in front, a point is a decimal number whose digits are its variables.
        places="1 10 100 1000 10000 100000"
        echo examples 200
        seen=0 best=0
        while [ $((seen += 1)) -le 200 ]; do
            read x y
            for p in $places; do : $((score_$p += 1$x / p % 10 == y ? 1 : -1)); done
        done
        echo query $x $x; read labels; [ "$labels" = $y$y ] || exit 9
        for p in $places; do
            score=$((score_$p))
            [ $((score * score)) -ge $((best * best)) ] && best=$score place=$p
        done
        echo accept
        while read x; do echo $((1$x / place % 10 ^ (best < 0))); done
    "#;

    #[test]
    fn programs_get_their_verdicts() {
        let constant = "read header; echo accept; while read x; do echo 0; done";
        for (program, verdict) in
            [(BEST_VARIABLE, "passed"), (constant, "unsound"), ("echo reject", "incomplete")]
        {
            assert_eq!(json(&script(&[], program))["verdict"], verdict, "{program}");
        }
    }

    #[test]
    fn real_points_reach_a_program_and_come_back_unchanged() {
        let audit = |script| {
            [
                "audit",
                "--class",
                "halfspace",
                "--inputs",
                "2",
                "--runs",
                "1",
                "--",
                "sh",
                "-c",
                script,
            ]
        };
        // Noise is a hash of every bit of a point, so one wrong digit would change some labels.
        let echo = r#"
            read n class k rest; [ "$n $class $k" = "2 halfspace 2" ] || exit 9
            echo examples 100
            for i in $(seq 100); do read x y; points="$points $x" labels=$labels$y; done
            echo query $points; read answers; [ "$answers" = $labels ] && echo reject
        "#;
        assert_eq!(json(&audit(echo))["verdict"], "incomplete");
        for script in ["echo query 1", "echo query 1,2,3", "echo query 1,nan", "echo query 1, 2"] {
            assert_refused(&audit(script), "a point is 2 finite numbers");
        }
    }

    #[test]
    fn a_program_that_breaks_the_protocol_gets_no_verdict() {
        for (program, cause) in [
            ("exit 3", "ended without answering"),
            ("echo hello", "a learner's lines are"),
            ("echo examples -1", "whole number"),
            ("echo query 0101", "a point is 6 digits"),
            ("echo accept", "ended without answering"),
            ("read header; echo accept; read x; echo query $x; cat >/dev/null", "0 or 1"),
            ("read header; echo accept; while read x; do echo 0; echo 0; done", "more lines"),
        ] {
            assert_refused(&script(&[], program), cause);
        }
        assert_refused(&script(&["--budget", "5"], "echo examples 6"), "--budget allows more");
        assert_refused(&script(&["--timeout", "0.2"], "sleep 60"), "no answer came");
        assert_refused(&script(&["--timeout", "0"], "true"), "positive number");
    }
}
