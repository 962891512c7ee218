//! The time and memory of exports and samples.

use crate::lab::{Lab, report_megabytes, report_ratio, side_by_side};

pub fn all(lab: &Lab) {
    let fresh = |name: &str, line: &str| {
        let _ = std::fs::remove_file(lab.path(name));
        lab.run(line)
    };
    let export =
        || fresh("block.npy", "hideseek export --sources 0..10000 --targets 0..10000 -o block.npy");
    let copy = || fresh("copy.npy", "dd if=block.npy of=copy.npy bs=4M conv=fsync");
    let [npy, copy] = side_by_side(7, [&export, &copy]);
    report_ratio("10,000 x 10,000 to .npy, against dd", npy, copy);

    let sample =
        || lab.run("hideseek sample --count 1000000 --distance 1..=30 --balance -o sample.csv");
    let [sample, build] = side_by_side(7, [&sample, &|| lab.run("hideseek build")]);
    report_ratio("10^6 balanced rows, against a build", sample, build);

    report_megabytes("memory with the table, .npy of 10^8 pairs", npy.megabytes);
    let exports = [
        ("npy", "0..=100000", "distance", "10^10 pairs"),
        ("csv", "0..10000", "distance,ways", "10^9 pairs"),
        ("jsonl", "0..1000", "distance,ways", "10^8 pairs"),
        ("parquet", "0..1000", "distance,ways", "10^8 pairs"),
        ("parquet", "3000..3001", "distance,route", "10^5 routes"),
    ];
    for (format, sources, fields, size) in exports {
        let cost = lab.run(&format!("hideseek export --format {format} --sources {sources} --fields {fields} --size-limit 1TB"));
        report_megabytes(
            &format!("memory with the table, .{format} of {size} ({:.1} s)", cost.seconds),
            cost.megabytes,
        );
    }
}
