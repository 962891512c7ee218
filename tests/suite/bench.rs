//! The benchmark's output and its checks. Nothing here depends on how long anything takes.

use std::ops::Range;

use hideseek::bench::{Bench, Contender};
use hideseek::kernel::{Cell, Recorder, Search};
use hideseek::{Error, Kernel, solve};
use serde_json::Value;

use crate::support::Folder;

#[test]
fn the_table_the_json_and_the_plot_cover_every_trial() {
    let folder = Folder::new();
    let table = folder.stdout("hideseek bench --max 600 --threads 1,2 --trials 3 --simd scalar --json b.json --plot b.svg");
    for word in
        ["SIMD level scalar", "median", "efficiency", "vs queue", "TEPS", "harmonic mean of 64"]
    {
        assert!(table.contains(word), "{table}");
    }
    let json: Value = serde_json::from_str(&folder.read("b.json")).unwrap();
    assert_eq!(json["machine"]["simd"], "scalar");
    let results = json["results"].as_array().unwrap();
    let rows: Vec<_> = results
        .iter()
        .map(|it| format!("{} {}", it["kernel"].as_str().unwrap(), it["threads"]))
        .collect();
    assert_eq!(rows, ["queue 1", "queue 2", "lanes 1", "lanes 2", "sweep 1", "sweep 2"]);
    for result in results {
        let mut seconds: Vec<f64> = serde_json::from_value(result["seconds"].clone()).unwrap();
        seconds.sort_by(f64::total_cmp);
        let pairs = result["pairs_per_second"].as_f64().unwrap() * seconds[1];
        assert_eq!(
            (seconds.len(), pairs.round()),
            (3, result["sources"].as_f64().unwrap() * 601.0)
        );
    }
    folder.stdout("hideseek build --max 5");
    folder.assert_fails("hideseek bench --json hideseek.table", 1, &["it is a table"]);
    assert!(["<svg", "ideal", "sweep"].iter().all(|word| folder.read("b.svg").contains(word)));
}

#[test]
fn trials_that_spread_by_over_a_fifth_are_noisy_in_every_output() {
    let kernels = vec![Kernel::Queue.into()];
    let bench = Bench { max: 20, kernels, threads: vec![1], trials: 1, ..Bench::default() };
    let mut results = bench.run(&()).unwrap();
    let cases: [(&[f64], _, _, _); 6] = [
        (&[10.0, 11.0, 9.0], Some(0.2), false, " 20% "),
        (&[10.0, 11.5, 9.0], Some(0.25), true, " 25%! "),
        (&[4.0, 4.0, 1.0, 4.0, 4.0], Some(0.75), true, " 75%! "),
        (&[3.0, 1.0], Some(1.0), true, " 100%! "),
        (&[0.0, 0.0], None, false, " - "),
        (&[7.0], None, false, "One trial cannot show"),
    ];
    for (seconds, spread, is_noisy, shown) in cases {
        results.results[0].seconds = seconds.to_vec();
        let (text, json) = (results.to_string(), serde_json::to_value(&results).unwrap());
        assert!(text.contains(shown), "{text}");
        assert_eq!(text.contains("! Noisy: a spread of over 20%"), is_noisy, "{text}");
        assert_eq!(json["results"][0]["spread"].as_f64(), spread);
        assert_eq!(json["results"][0]["is_noisy"], is_noisy);
        assert_eq!(results.scaling_svg().unwrap().contains("queue (noisy)"), is_noisy);
    }
}

/// Answers by the recursion, with one way too many for the pair `wrong`.
struct Recursion {
    wrong: Option<(u32, u32)>,
}

impl Search for Recursion {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        for n in sources {
            let cell = |k: u32| {
                let answer = solve(n.into(), k.into()).unwrap();
                let ways = answer.ways().unwrap() + u64::from(self.wrong == Some((n, k)));
                Cell { distance: answer.distance().unwrap(), ways }
            };
            recorder.push_row((0..=200).map(cell));
        }
    }
}

#[test]
fn one_wrong_answer_fails_a_kernel() {
    let run = |wrong| {
        let kernels = vec![Contender::new("recursion", move |_| Recursion { wrong })];
        Bench { max: 200, kernels, threads: vec![2], trials: 1, ..Bench::default() }.run(&())
    };
    assert_eq!(run(None).unwrap().results.len(), 1);
    let error = run(Some((77, 190))).unwrap_err();
    assert!(
        matches!(error, Error::WrongKernel { .. }) && error.to_string().contains("from 77 to 190"),
        "{error}"
    );
}
