//! The memory that Linux's control groups leave to the process.
//!
//! A group's limit covers all groups below it. So each group from the process's own up to the root
//! is compared with its own use, which includes that of the process's siblings.

use std::fs;
use std::path::Path;

/// Where one version of control groups keeps the figures of a group.
struct Version {
    /// The type of its mounts.
    file_system: &'static str,
    /// What `/proc/self/cgroup` lists for it. Version 2 lists nothing.
    controller: &'static str,
    limit_file: &'static str,
    /// The key in `memory.stat` of the memory in use. It leaves out the page cache, which can be
    /// reclaimed.
    used_key: &'static str,
}

const VERSIONS: [Version; 2] = [
    Version {
        file_system: "cgroup",
        controller: "memory",
        limit_file: "memory.limit_in_bytes",
        used_key: "total_rss ",
    },
    Version { file_system: "cgroup2", controller: "", limit_file: "memory.max", used_key: "anon " },
];

/// The least that any of the process's groups has left, or `None` if no limit is known.
pub fn memory_left() -> Option<u64> {
    let read = |path| fs::read(path).ok().map(|it| String::from_utf8_lossy(&it).into_owned());
    least_left(&read("/proc/self/cgroup")?, &read("/proc/self/mountinfo")?)
}

/// [`memory_left`], given the texts of `/proc/self/cgroup` and `/proc/self/mountinfo`.
fn least_left(groups: &str, mounts: &str) -> Option<u64> {
    let mut left = Vec::new();
    for version in VERSIONS {
        let Some(group) = groups.lines().find_map(|line| version.group_in(line)) else { continue };
        for (root, mount_point) in mounts.lines().filter_map(|line| version.mount_in(line)) {
            // A container mounts only the groups from `root` down.
            let below = group.strip_prefix(root).unwrap_or(Path::new(""));
            left.extend(below.ancestors().filter_map(|it| version.left_in(&mount_point.join(it))));
        }
    }
    left.into_iter().min()
}

impl Version {
    /// The process's group, from a line such as `4:memory:/slurm/job_7`.
    fn group_in<'a>(&self, line: &'a str) -> Option<&'a Path> {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        controllers.split(',').any(|it| it == self.controller).then(|| Path::new(group))
    }

    /// From a line of `mountinfo` for this version: the group at the top of the mount, and the
    /// mount point.
    fn mount_in<'a>(&self, line: &'a str) -> Option<(&'a Path, &'a Path)> {
        let (mount, source) = line.split_once(" - ")?;
        let mut paths = mount.split(' ').skip(3).map(Path::new);
        let is_own = source.split(' ').next() == Some(self.file_system);
        paths.next().zip(paths.next()).filter(|_| is_own)
    }

    /// The memory that the group in this folder has left. `None` if it has no limit, which version
    /// 2 writes as `max`.
    fn left_in(&self, group: &Path) -> Option<u64> {
        let read = |name| fs::read_to_string(group.join(name)).ok();
        let limit: u64 = read(self.limit_file)?.trim().parse().ok()?;
        let figures = read("memory.stat").unwrap_or_default();
        let used = figures.lines().find_map(|line| line.strip_prefix(self.used_key)?.parse().ok());
        Some(limit.saturating_sub(used.unwrap_or(0)))
    }
}

#[cfg(unix)]
#[test]
fn each_group_is_compared_with_its_own_use() {
    for (groups, file_system, limit_file, used_key, unlimited) in [
        ("0::/job/step/task\n", "cgroup2", "memory.max", "anon", "max"),
        (
            "5:cpu:/\n4:memory:/job/step/task\n0::/\n",
            "cgroup",
            "memory.limit_in_bytes",
            "total_rss",
            "9223372036854771712",
        ),
    ] {
        let top = tempfile::tempdir().unwrap();
        let set = |group: &str, limit: &str, used: u64| {
            let group = top.path().join(group);
            fs::create_dir_all(&group).unwrap();
            fs::write(group.join(limit_file), format!("{limit}\n")).unwrap();
            let figures = format!("{used_key}_huge 1\n{used_key} {used}\nfile 999\n");
            fs::write(group.join("memory.stat"), figures).unwrap();
        };
        let left = |root: &str, mounted: &str| {
            let point = top.path().join(mounted).display().to_string();
            least_left(groups, &format!("30 23 0:26 {root} {point} rw - {file_system} none rw\n"))
        };
        // The task's siblings have taken most of the job's memory.
        set("job", "1000", 900);
        set("job/step", unlimited, 10);
        set("job/step/task", "500", 10);
        assert_eq!(left("/", ""), Some(100));
        assert_eq!(left("/job", "job"), Some(100));
        set("job", "1000", 20);
        assert_eq!(left("/", ""), Some(490));
    }
}
