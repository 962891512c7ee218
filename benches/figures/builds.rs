//! The time, memory and file size of builds.

use std::sync::Mutex;
use std::time::Instant;

use hideseek::{Build, Progress, Table, solve};

use crate::lab::{
    Lab, random_pairs, report, report_faster, report_megabytes, report_ratio, side_by_side,
};

pub fn classic(lab: &Lab) {
    let [textbook, two, one] = side_by_side(
        15,
        [&|| lab.textbook(), &|| lab.run("hideseek build"), &|| {
            lab.run("hideseek build --threads 1")
        }],
    );
    report_faster("build, against the textbook per thread", two, textbook);
    report_faster("two threads, against one", two, one);
    report(
        "serial fraction by Karp and Flatt",
        format_args!("{:.1}%", 100.0 * (2.0 * two.seconds / one.seconds - 1.0)),
    );
    report_megabytes("file", lab.megabytes("hideseek.table"));
    report_megabytes("peak memory", two.megabytes);

    let [textbook, queue] =
        side_by_side(3, [&|| lab.textbook(), &|| lab.run("hideseek build --kernel queue")]);
    report_ratio("--kernel queue, against the textbook per thread", queue, textbook);
}

/// Remembers when the search last advanced.
struct LastAdvance(Mutex<Instant>);

impl Progress for LastAdvance {
    fn advance(&self, units: u64) {
        if units > 0 {
            *self.0.lock().unwrap() = Instant::now();
        }
    }
}

/// What more cores cannot shorten is within the time before the search and the time after it.
pub fn serial_parts(lab: &Lab) {
    let started = Instant::now();
    let plan =
        Build { threads: Some(1), ..Build::default() }.plan(lab.path("serial.table"), &()).unwrap();
    let (before, last) = (started.elapsed(), LastAdvance(Mutex::new(started)));
    plan.run(&last).unwrap();
    let (after, whole) = (last.0.into_inner().unwrap().elapsed(), started.elapsed());
    let share = 100.0 * (before + after).as_secs_f64() / whole.as_secs_f64();
    report(
        "one thread, before and after the search",
        format_args!("{before:.1?} and {after:.1?} of {whole:.2?}: {share:.1}%"),
    );
}

pub fn other_rules(lab: &Lab) {
    for moves in ["x-1,x+1,x*2:0", "x*2,x-1", "x+1,x*2,x*3", "x-1,x+1,x/2", "x/3,x/2,x-1"] {
        let build = |kernel| {
            lab.run(&format!(
                "hideseek build --force -t rules.table --moves {moves} --kernel {kernel}"
            ))
        };
        let [auto, queue] = side_by_side(1, [&|| build("auto"), &|| build("queue")]);
        report_faster(&format!("{moves}, against queue"), auto, queue);

        report_megabytes(&format!("{moves}, file"), lab.megabytes("rules.table"));
    }
}

/// `auto` against the best named kernel, on the moves that once had cliffs and on seeded ones.
pub fn auto(lab: &Lab) {
    let mut numbers = random_pairs(1 << 30, 0).map(|pair| pair.0 as usize);
    let mut pick = |choices: &[&'static str]| choices[numbers.next().unwrap() % choices.len()];
    let formulas = [
        "x+1", "x+1", "x+1", "x-1", "x-1", "x-1", "x+3", "x-5", "x+100", "x*2", "x*2", "x*3",
        "x*5", "x*2+1", "x*3-20", "x*2+5000", "x/2", "x/3",
    ];
    let seeded = std::iter::repeat_with(|| {
        let count: usize = pick(&["2", "3", "3", "4", "5"]).parse().unwrap();
        let costs = ["", "", "", "", "", "", ":0", ":2", ":10", ":1000"];
        let moves: Vec<_> = (0..count).map(|_| [pick(&formulas), pick(&costs)].concat()).collect();
        let (moves, height) = (moves.join(","), pick(&["", "", "1", "3"]).parse::<u32>().ok());
        let at = |max: u32| match height {
            Some(height) => format!("{moves} --max {max} --ceiling {}", height * max),
            None => format!("{moves} --max {max}"),
        };
        // A table of tiles grows with the square of its side, so it gets a smaller one.
        let small = lab.try_within(
            60.0,
            &format!("hideseek build --force -t auto.table --moves {}", at(4000)),
        );
        let is_small = small.is_some() && lab.megabytes("auto.table") < 1.0;
        at(if is_small { 100_000 } else { 4000 })
    });
    let known = ["x-1:1000,x+1,x*2+5000,x*2+1", "x-1,x+1,x*2,x*3"].map(String::from);
    let mut ratios = Vec::new();
    for options in known.into_iter().chain(seeded) {
        let build = |kernel: &str, seconds: f64| {
            let _ = std::fs::remove_file(lab.path("auto.table"));
            lab.try_within(
                seconds,
                &format!("hideseek build -t auto.table --moves {options} --kernel {kernel}"),
            )
        };
        // Some draws repeat a move, need a ceiling or have too many ways.
        let Some(first) = build("auto", 600.0) else { continue };
        // A kernel that takes half as long again as `auto` is not the best, and is not waited for.
        let kernels = ["queue", "lanes", "sweep", "levels"].into_iter();
        let timed = kernels
            .filter_map(|kernel| Some((build(kernel, 1.5 * first.seconds + 0.1)?.seconds, kernel)));
        let best = timed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or("auto", |(_, kernel)| kernel);
        let [auto, other] =
            side_by_side(3, [&|| build("auto", 600.0).unwrap(), &|| build(best, 600.0).unwrap()]);
        report_ratio(&format!("{options}, against {best}"), auto, other);
        ratios.push(auto.seconds / other.seconds);
        if ratios.len() == 32 {
            break;
        }
    }
    ratios.sort_by(f64::total_cmp);
    report("median and worst", format_args!("{:.2}x and {:.2}x", ratios[16], ratios[31]));
}

pub fn sweep(lab: &Lab) {
    let million = || lab.run("hideseek build --max 1000000 -t million.table");
    let [textbook, default, million] = side_by_side(
        7,
        [&|| lab.textbook(), &|| lab.run("hideseek build --kernel sweep"), &million],
    );
    report_faster("--kernel sweep, against the textbook per thread", default, textbook);
    report_ratio("max 10^6, against 10^5", million, default);
    report_megabytes("file at 10^6", lab.megabytes("million.table"));
    report_megabytes("peak memory at 10^6", million.megabytes);
    let [small, large] = side_by_side(
        1001,
        [&|| lab.run("hideseek-lookup 5 17"), &|| lab.run("hideseek-lookup -t million.table 5 17")],
    );
    report_ratio("one lookup at 10^6, against 10^5", large, small);
}

pub fn largest(lab: &Lab) {
    let build = lab.run("hideseek build --max 10000000 -t largest.table");
    report("build at max 10^7", format_args!("{:.1} s", build.seconds));
    report_megabytes("file", lab.megabytes("largest.table"));
    report_megabytes("peak memory", build.megabytes);
    for command in ["verify", "info"] {
        report(
            command,
            format_args!(
                "{:.1} s",
                lab.run(&format!("hideseek {command} -t largest.table")).seconds
            ),
        );
    }
    let table = Table::open(lab.path("largest.table")).unwrap();
    for (kind, sources) in [("uniform", table.max() + 1), ("N below 1000", 1000)] {
        for (n, k) in random_pairs(sources, table.max()).take(1_000_000) {
            assert_eq!(table.get(n, k).unwrap(), solve(n.into(), k.into()).unwrap());
        }
        report(&format!("10^6 random pairs, {kind}"), "all equal the recursion's answers");
    }
}
