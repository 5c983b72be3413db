use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_host::files::{self, Disk, InMemory, Listed, Recording, Scratch};

fn folder_with(names: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    names.iter().for_each(|name| fs::write(folder.path().join(name), name).unwrap());
    folder
}

#[test]
fn files_in_memory_answer_to_any_spelling_and_hide_the_disk() {
    let (memory, folder) = (Rc::new(InMemory::default()), folder_with(&["real.csv"]));
    memory.insert("data/a.csv", *b"a");
    memory.insert("../../up.csv", *b"up");
    files::under(memory.clone(), || {
        assert_eq!(files::read_text("./other/../data//a.csv").unwrap(), "a");
        assert!(files::exists(Path::new("../../up.csv")) && !files::exists(Path::new("up.csv")));
        assert!(files::read(folder.path().join("real.csv")).is_err());
        files::write(&folder.path().join("new.csv"), b"new").unwrap();
        assert_eq!(files::names_in(Path::new("")), ["../", "data/"]);
        let missing = files::open(Path::new("b.csv")).err().unwrap();
        assert!(missing.repair().unwrap().contains("data/a.csv"));
    });
    assert!(!files::exists(&folder.path().join("new.csv")) && files::exists(&folder.path().join("real.csv")));
}

#[test]
fn a_recording_lists_only_what_the_run_did_not_make() {
    let folder = folder_with(&["input", "changed", "replaced"]);
    let at = |name| folder.path().join(name);
    let recording = Rc::new(Recording::new(Scratch::over(Disk)));
    files::under(recording.clone(), || {
        for name in ["input", "changed", "absent"] {
            assert_eq!(files::read(at(name)).is_ok(), name != "absent");
        }
        for name in ["changed", "replaced"] {
            files::write(&at(name), b"new").unwrap();
            assert_eq!(files::read(at(name)).unwrap(), b"new");
        }
        assert_eq!(files::read(files::sample("sample.csv", "1").unwrap()).unwrap(), b"1");
    });
    assert_eq!(recording.files_read(), [at("changed"), at("input")]);
    assert_eq!(recording.files_written(), [at("changed"), at("replaced")]);
    assert_eq!(fs::read(at("replaced")).unwrap(), b"replaced");
}

#[test]
fn a_list_allows_its_files_and_tells_nothing_of_others() {
    let folder = folder_with(&["data", "answers"]);
    let at = |name| -> PathBuf { folder.path().join(name) };
    std::os::unix::fs::symlink(at("answers"), at("link")).unwrap();
    files::under(Rc::new(Listed::new([at("data")])), || {
        assert_eq!(files::read(at("./data")).unwrap(), b"data");
        assert_eq!(files::read(files::sample("sample.csv", "1").unwrap()).unwrap(), b"1");
        for name in ["answers", "link", "absent"] {
            assert_eq!(files::read(at(name)).unwrap_err().to_string(), "this run may read only the lesson's own files");
            assert!(files::write(&at(name), b"new").is_err() && !files::exists(&at(name)));
        }
        assert!(files::write(&at("data"), b"new").is_err() && files::names_in(folder.path()).is_empty());
    });
    assert_eq!(fs::read(at("data")).unwrap(), b"data");
}
