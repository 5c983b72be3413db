//! The limits that a machine puts on a process's memory.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::Room;
use crate::monitor;
use crate::system::{Ulimit, page_size, physical_memory};

/// Measures the memory in use against every limit.
pub fn room() -> Room {
    let pages = read_to_string("/proc/self/statm").unwrap_or_default();
    let used = |field| pages.split(' ').nth(field).and_then(|count| count.parse().ok()).unwrap_or(0) * page_size();
    let (mapped, resident, data) = (used(0), used(1), used(5));

    let total = physical_memory();
    let available = entry(Path::new("/proc/meminfo"), "MemAvailable:").map(|kibibytes| kibibytes * 1024);
    let machine = Room::new(total, available.map_or(resident, |free| total.saturating_sub(free)), "this machine");

    let setting = SETTING.map(|limit| Room::new(limit, resident, "LECTERN_MEMORY"));
    let ulimits = [(Ulimit::AddressSpace, mapped), (Ulimit::Data, data)].map(|(limit, used)| {
        Room::new(limit.bytes().unwrap_or(usize::MAX), used + crate::ulimit::held_for_threads(), "ulimit")
    });
    let others = setting.into_iter().chain(ulimits).chain(CGROUPS.iter().filter_map(|group| group.room(resident)));
    others.fold(machine, |tightest, room| if room.free < tightest.free { room } else { tightest })
}

static SETTING: LazyLock<Option<usize>> = LazyLock::new(|| {
    let text = std::env::var("LECTERN_MEMORY").ok().filter(|text| !text.is_empty())?;
    let size = parse_size(&text);
    if size.is_none() {
        monitor::warn(format!("LECTERN_MEMORY={text} is ignored: write a size, such as 512M or 2G"));
    }
    size
});

/// Reads `2G`, `1.5 GiB`, `512mb` or a plain number of bytes. Every unit is a power of 1024.
pub fn parse_size(text: &str) -> Option<usize> {
    let text = text.trim().to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit)?;
    let bytes = number.trim().parse::<f64>().ok()? * 1024f64.powi(power as i32);
    (bytes >= 1.0).then_some(bytes as usize)
}

/// A control group that holds this process and has a memory limit.
struct Cgroup {
    limit_file: PathBuf,
    /// The line of `memory.stat` that leaves out the file cache, which the kernel gives back on demand.
    used_entry: &'static str,
}

static CGROUPS: LazyLock<Vec<Cgroup>> =
    LazyLock::new(|| cgroups(&read_to_string("/proc/self/cgroup").unwrap_or_default(), Path::new("/sys/fs/cgroup")));

fn cgroups(membership: &str, mount: &Path) -> Vec<Cgroup> {
    let mut groups = Vec::new();
    for line in membership.lines() {
        let (root, path, file, used_entry) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", path] => (mount.to_owned(), path, "memory.max", "anon"),
            [_, "memory", path] => (mount.join("memory"), path, "memory.limit_in_bytes", "total_rss"),
            _ => continue,
        };
        let folders = Path::new(path.trim_start_matches('/')).ancestors();
        groups.extend(folders.map(|folder| Cgroup { limit_file: root.join(folder).join(file), used_entry }));
    }
    groups.retain(|group| group.room(0).is_some());
    groups
}

impl Cgroup {
    fn room(&self, resident: usize) -> Option<Room> {
        let limit = read_to_string(&self.limit_file).ok()?.trim().parse().ok()?;
        let used = entry(&self.limit_file.with_file_name("memory.stat"), self.used_entry);
        Some(Room::new(limit, used.unwrap_or(resident), "the cgroup"))
    }
}

/// The number after the word `name` in one of the kernel's files.
fn entry(file: &Path, name: &str) -> Option<usize> {
    read_to_string(file).ok()?.split_whitespace().skip_while(|word| *word != name).nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in [("2G", 2 << 30), ("1.5 GiB", 3 << 29), ("512mb", 512 << 20), ("4096", 4096)] {
            assert_eq!(parse_size(text), Some(bytes), "{text}");
        }
        for text in ["lots", "-1G", "0", "2X", "G"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }

    #[test]
    fn a_parent_cgroup_limits_its_children() {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("class/ada/memory.max", "max\n"),
            ("class/memory.max", "1600\n"),
            ("class/memory.stat", "anon_thp 1\nanon 500\nfile 900\n"),
            ("memory/old/memory.limit_in_bytes", "3200\n"),
            ("memory/old/memory.stat", "rss 1\ntotal_rss 1000\n"),
        ] {
            let path = mount.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let groups = cgroups("0::/class/ada\n4:memory:/old\n3:cpu:/class\n", mount.path());
        let free: Vec<_> = groups.iter().map(|group| group.room(0).unwrap().free).collect();
        assert_eq!(free, [1600 - 500 - 100, 3200 - 1000 - 200]);
    }
}
