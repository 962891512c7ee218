//! Tables that are folders of parts.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use hideseek::{
    Build, Coverage, Error, Generator, Kernel, LayoutChoice, Network, NodeSet, Storage, Table,
    Uncounted,
};

use crate::graphs::doubling;
use crate::support::{Folder, classic, in_repo, with_moves};

const KRON: &str = "hideseek build --generate kron:9 --parts 4 -t d";

fn generated(generator: Generator) -> Build {
    Build { graph: Some(generator.generate(1).unwrap()), ..Build::default() }
}

fn only(part: u32) -> Build {
    Build { part: Some(part), ..Build::default() }
}

fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let file = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
    };
    let mut files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .flatten()
        .filter(|it| it.path().is_file())
        .map(file)
        .collect();
    files.sort();
    files
}

#[test]
fn parts_give_the_answers_of_the_whole_whoever_builds_them() {
    let roads = generated(Generator::Roads(22));
    let builds = [
        (Storage::Tiles, generated(Generator::Kron(9))),
        (
            Storage::Tiles,
            Build { counts: false, ..with_moves("x+4,x-6:3,x*3,x/2", Some(400), 300) },
        ),
        (
            Storage::Tiles,
            Build {
                targets: NodeSet::of((0..150).map(|it| it * 7 % 140)),
                layout: LayoutChoice::Tiles,
                ..roads.clone()
            },
        ),
        (Storage::Labels, Build { layout: LayoutChoice::Labels, ..roads }),
        (Storage::Runs, classic(700)),
    ];
    for ((storage, build), parts) in
        builds.iter().flat_map(|it| [1, 3, 11].map(|parts| (it, parts)))
    {
        let (folder, whole) = (Folder::new(), build.in_memory(&()).unwrap());
        let build = Build { parts: Some(parts), ..build.clone() };
        assert_eq!(build.run(folder.path("once")).unwrap().parts_built, Some(parts));
        let table = Table::open(folder.path("once")).unwrap();
        assert_eq!((table.storage(), table.parts()), (*storage, Some(parts)));
        assert_eq!(table.stats(&()).unwrap(), whole.stats(&()).unwrap());
        table.verify(Coverage::Full, &()).unwrap();
        let pairs: Vec<_> =
            table.targets().unwrap().iter().map(|k| (k * 37 % table.nodes(), k)).collect();
        assert_eq!(table.get_many(&pairs).unwrap(), whole.get_many(&pairs).unwrap());
        assert!(pairs.iter().all(|&(n, k)| table.get(n, k).unwrap() == whole.get(n, k).unwrap()));
        assert!(table.bytes() <= whole.bytes() + 400 * u64::from(parts));

        Build { part: Some(parts - 1), ..build }.run(folder.path("singly")).unwrap();
        for (part, kernel) in (0..parts - 1).zip([Kernel::Queue, Kernel::Auto].repeat(9)) {
            Build { kernel, threads: Some(1), ..only(part) }.run(folder.path("singly")).unwrap();
        }
        assert!(files_in(&folder.path("once")) == files_in(&folder.path("singly")));
    }
}

#[test]
fn the_golden_folder_keeps_its_bytes_and_its_answers() {
    let (folder, golden) = (Folder::new(), in_repo("data/golden/parts"));
    Build { parts: Some(2), ..generated(Generator::Roads(12)) }.run(folder.path("d")).unwrap();
    assert!(files_in(&folder.path("d")) == files_in(&golden));
    assert_eq!(Table::open(golden).unwrap().verify(Coverage::Full, &()).unwrap(), 144 * 144);
}

#[test]
fn every_command_takes_the_folder() {
    let folder = Folder::new();
    folder.stdout(&format!("{KRON} && hideseek build --generate kron:9 -t whole"));
    folder.write("routes.csv", "source,target,route\n5,17,5 17\n");
    for command in [
        "hideseek-lookup 5 17 --fields distance,ways,route",
        "hideseek export --sources 100..200",
        "hideseek export --nearest 2",
        "hideseek stats --by source",
        "hideseek sample --count 50 --seed 1",
        "hideseek grade --input routes.csv",
        "hideseek verify | cut -d: -f2",
    ] {
        let [parts, whole] = ["d", "whole"]
            .map(|table| folder.stdout(&format!("export HIDESEEK_TABLE={table}; {command}")));
        assert_eq!(parts, whole, "{command}");
    }
    folder.stdout(
        "hideseek plot -t d -o d.png && hideseek plot -t whole -o w.png && cmp d.png w.png",
    );
}

#[test]
fn a_bad_part_is_named_with_the_command_that_mends_it() {
    let folder = Folder::new();
    folder
        .stdout(&format!("{KRON} && hideseek build --generate kron:9 --seed 2 --parts 4 -t other"));
    let (intact, part) = (files_in(&folder.path("d")), "d/part-00002.hideseek");
    let command = "hideseek build --part 2 --table=d";
    for harm in [
        "rm $P",
        "truncate -s 1000 $P",
        ": > $P",
        "cp other/part-00002.hideseek $P",
        "cp d/part-00001.hideseek $P",
        "printf 9 | dd of=$P bs=1 seek=9 conv=notrunc",
        "printf 12345678 | dd of=$P bs=1 seek=2000 conv=notrunc",
    ] {
        for mend in [command, KRON] {
            folder.stdout(&format!("P={part}; {harm}"));
            for job in ["verify", "stats", "export -o m.npy --fields distance"] {
                folder.assert_fails(&format!("hideseek {job} -t d"), 1, &[part, command]);
            }
            let stamp = || fs::metadata(folder.path("d/part-00001.hideseek")).unwrap().ino();
            let before = stamp();
            folder.stdout(mend);
            assert!(files_in(&folder.path("d")) == intact && stamp() == before, "{harm}");
        }
    }
}

#[test]
fn the_parts_that_are_there_answer() {
    let (folder, whole) = (Folder::new(), generated(Generator::Kron(9)).in_memory(&()).unwrap());
    folder.stdout(&format!("{KRON} --part 3 && {KRON} --part 1"));
    let (table, mut found) = (Table::open(folder.path("d")).unwrap(), 0);
    for (n, k) in (0..512).map(|n| (n, n * 5 % 512)) {
        match table.get(n, k) {
            Ok(answer) => (found += 1, assert_eq!(answer, whole.get(n, k).unwrap())).0,
            Err(error) => assert!(matches!(error, Error::MissingPart { .. }), "{error}"),
        }
    }
    assert!((100..412).contains(&found), "{found}");
    let info: serde_json::Value =
        serde_json::from_str(&folder.stdout("hideseek info -t d --json")).unwrap();
    assert_eq!(
        serde_json::json!([info["parts"], info["missing_parts"], info["distance_sum"]]).to_string(),
        "[4,[0,2],null]"
    );
    folder.write("q", String::from_iter((0..512).map(|n| format!("{n} {}\n", n * 5 % 512))));
    let some = folder.assert_fails("hideseek-lookup -t d -i q --keep-going", 1, &["is missing"]);
    assert_eq!(some.stdout.lines().count(), 1 + found);
    assert!(folder.run(KRON).stderr.contains("2 of 4 parts built"));
    // A table that is open finds the new parts.
    assert_eq!(table.stats(&()).unwrap(), whole.stats(&()).unwrap());
    folder.assert_fails("hideseek info -t d/part-00000.hideseek", 2, &["name its folder"]);
}

#[test]
fn other_options_are_refused_and_nothing_of_the_users_is_removed() {
    let folder = Folder::new();
    folder.stdout(
        "mkdir d && echo mine > d/notes && echo also mine > d/part-00001.hideseek && touch file",
    );
    folder.stdout(&format!("{KRON} && {KRON} --threads 1 --kernel queue"));
    let intact = files_in(&folder.path("d"));
    for options in ["--seed 2", "--no-counts", "--counts", "--sources 0..99", "--layout labels"] {
        folder.assert_fails(&format!("{KRON} {options}"), 1, &["will not replace d", "--force"]);
    }
    folder.assert_fails("hideseek build --generate kron:9 --parts 5 -t d", 1, &["in 4 parts"]);
    folder.assert_fails("hideseek build --generate kron:9 --force -t d", 1, &["--parts 4"]);
    folder.assert_fails("hideseek build --generate kron:9 -t d/plan.hideseek", 1, &["one file of"]);
    assert!(folder.stdout("hideseek build --part 1 -t d --dry-run").starts_with("storage"));
    folder.assert_fails("hideseek build --max 9 --parts 4 --force -t file", 1, &["it is a file"]);
    for wrong in [
        "--max 9 --part 1 -t d",
        "--part 4 -t d",
        "--part 0 -t e",
        "--parts 0 -t e",
        "--parts 50001 -t e",
    ] {
        folder.assert_fails(&format!("hideseek build {wrong}"), 2, &["part"]);
    }
    folder.assert_fails("hideseek build --generate kron:9 --parts 2 --size-limit 1kB -t e", 1, &[]);
    assert!(files_in(&folder.path("d")) == intact && !folder.path("e").exists());

    folder.stdout("rm d/plan.hideseek");
    folder.assert_fails("hideseek info -t d", 1, &["plan.hideseek", "missing"]);
    folder.assert_fails(&format!("{KRON} --seed 2"), 1, &["plan is lost", "--force"]);
    assert!(folder.run(KRON).stderr.contains("0 of 4 parts built"));

    folder.stdout("hideseek build --max 99 --parts 2 --force -t d && hideseek verify -t d");
    assert_eq!(
        folder.stdout("cat d/notes d/displaced-*/*; ls d | grep -c ^part-"),
        "mine\nalso mine\n2\n"
    );
}

#[test]
fn builds_may_race_and_be_killed() {
    let folder = Folder::new();
    let build = "hideseek build --generate kron:11 --parts 6 --threads 1";
    folder.stdout(&format!("{build} -t calm"));
    folder.stdout(&format!(
        "echo 0 1 2 3 4 5 0 1 2 3 4 5 | xargs -n1 -P12 {build} -t a/raced --part"
    ));
    for delay in ["0.01", "0.03", "0.05", "0.08"] {
        folder.run(&format!("{build} -t killed & sleep {delay}; kill -9 $!; wait"));
        if let Ok(table) = Table::open(folder.path("killed")) {
            table.info(&()).expect("each part is whole or missing");
        }
    }
    folder.stdout(&format!("{build} -t killed && rm -f killed/.p*"));
    for name in ["a/raced", "killed"] {
        assert!(files_in(&folder.path(name)) == files_in(&folder.path("calm")), "{name}");
    }
}

#[test]
fn a_part_that_meets_too_many_ways_replans_the_folder() {
    let (nodes, mut edges) = doubling(66);
    edges.extend((200..4000).map(|node| (node, 199, 1)));
    let graph = Some(Network::numbered(6000, &edges, true).unwrap());
    let build = Build { graph, layout: LayoutChoice::Tiles, parts: Some(3), ..Build::default() };
    let folder = Folder::new();
    let refused = Build { require_counts: true, ..build.clone() }.run(folder.path("strict"));
    assert!(matches!(refused, Err(Error::TooManyWays { .. })));
    assert_eq!(build.run(folder.path("once")).unwrap().uncounted, Some(Uncounted::TooManyWays));

    let path = folder.path("singly");
    assert_eq!(build.plan_parts(&path, &()).unwrap(), [0, 1, 2]);
    assert!(Table::open(&path).unwrap().has_counts());
    // All three have read the plan before the first replaces it.
    let plans = [0, 1, 2].map(|part| only(part).plan(&path, &()).unwrap());
    for plan in plans {
        plan.run(&()).unwrap();
    }
    build.run(&path).unwrap();
    assert!(files_in(&path) == files_in(&folder.path("once")));
    assert_eq!(Table::open(&path).unwrap().distance(0, nodes - 1).unwrap(), Some(65));
}

#[test]
fn more_parts_than_open_files_work() {
    let folder = Folder::new();
    let build = "hideseek build --generate urand:12 --no-counts";
    let stats = |table: &str| {
        folder.stdout(&format!("ulimit -n 40; {build} {table} && hideseek stats {}", &table[..4]))
    };
    assert_eq!(stats("-t d --parts 100"), stats("-t w"));
}

#[test]
fn a_part_that_changes_under_a_reader_is_an_error() {
    let folder = Folder::new();
    folder.stdout(KRON);
    let table = Table::open(folder.path("d")).unwrap();
    let stats = table.stats(&()).unwrap();
    folder.stdout(&format!("rm d/part-00001.hideseek && {KRON}"));
    assert_eq!(table.stats(&()).unwrap(), stats);
    let unread = Table::open(folder.path("d")).unwrap();
    folder.stdout(&format!("cp -r d old && {KRON} --seed 2 --force"));
    assert!(matches!(unread.stats(&()), Err(Error::Changed { .. })));
    let table = Table::open(folder.path("old")).unwrap();
    assert_eq!(table.stats(&()).unwrap(), stats);
    folder.stdout("truncate -s 100 old/part-00002.hideseek");
    // The table still maps the file that was cut, whatever becomes of its name.
    for command in ["true", "rm old/part-00002.hideseek", "hideseek build --part 2 -t old"] {
        folder.stdout(command);
        let error = table.stats(&()).unwrap_err();
        assert!(matches!(error, Error::Changed { path } if path.ends_with("part-00002.hideseek")));
    }
}

#[test]
fn headers_of_nonsense_with_valid_checksums_cannot_panic() {
    for options in ["--generate kron:7", "--generate roads:5 --layout labels", "--max 40"] {
        let folder = Folder::new();
        folder.stdout(&format!("hideseek build {options} --parts 2 -t d"));
        for (name, intact) in files_in(&folder.path("d")) {
            let (path, end) = (
                folder.path("d").join(name),
                16 + usize::from(u16::from_le_bytes([intact[12], intact[13]])),
            );
            for (at, byte) in (8..end).flat_map(|at| [0, 1, 3, 255].map(|byte| (at, byte))) {
                let mut bytes = intact.clone();
                bytes[at] = byte;
                let checksum = crc32fast::hash(&bytes[..end]);
                bytes[end..][..4].copy_from_slice(&checksum.to_le_bytes());
                fs::write(&path, bytes).unwrap();
                let _ = Table::open(folder.path("d"))
                    .map(|table| (table.get(20, 3), table.missing_parts()));
            }
            fs::write(&path, intact).unwrap();
        }
        folder.stdout("hideseek verify -t d");
    }
}

#[test]
fn a_dry_run_tells_the_size_and_writes_nothing() {
    for options in [
        "--generate kron:12",
        "--generate roads:60",
        "--max 20000",
        "--max 5000 --moves x+1",
        "--generate kron:4 --parts 50",
        "--generate kron:12 --parts 4",
    ] {
        let folder = Folder::new();
        let told =
            folder.stdout(&format!("hideseek build {options} --size-limit 1kB --dry-run --json"));
        let told: serde_json::Value = serde_json::from_str(&told).unwrap();
        assert!(
            folder.names().is_empty() && told["memory_bytes"].is_u64() && told["seconds"].is_f64()
        );
        folder.stdout(&format!("hideseek build {options}"));
        let table = Table::open(folder.table_path()).unwrap();
        assert_eq!(told["storage"], table.storage().to_string());
        let ratio = told["bytes"].as_f64().unwrap() / table.bytes() as f64;
        assert!((0.7..1.3).contains(&ratio), "{options}: {ratio}");
    }
    let folder = Folder::new();
    folder.assert_fails("hideseek build --generate kron:12 --size-limit 1MB", 1, &["--parts"]);
    let labels = folder.run("hideseek build --generate roads:60 --size-limit 1kB");
    assert!(labels.status == Some(1) && !labels.stderr.contains("--parts"));
}
