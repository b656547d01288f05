//! Files and folders that appear whole or not at all.

use std::path::Path;
use std::sync::Barrier;
use std::{fs, io, thread};

use hardcase_io::{FolderLayout, Input, Output, OutputFolder, Result};

use crate::support::assert_refused;

#[test]
fn an_output_replaces_nothing_by_accident() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let early = Output::new(&path, false, &[]).unwrap();
    fs::write(&path, "old").unwrap();
    assert_refused(early.write(|file| file.write_all(b"new")), "already exists");
    assert_refused(Output::new(&path, false, &[]), "already exists");
    assert_refused(Output::new(folder.path().join("./out"), true, &[&path]), "also an input");

    let forced = Output::new(&path, true, &[]).unwrap();
    let disk_fills = |file: &mut dyn io::Write| {
        file.write_all(&[0; 1 << 20]).and(Err(io::ErrorKind::StorageFull.into()))
    };
    assert_refused(forced.write(disk_fills), "not written");
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    forced.write(|file| file.write_all(b"new")).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}

#[test]
fn an_output_named_gz_is_gzipped() {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("out.gz"), false, &[]).unwrap();
    output.write(|file| file.write_all(b"text")).unwrap();
    let read = Input::open(output.path()).unwrap();
    assert!(read.gzipped() && read.peek() == b"text");
}

const LAYOUT: FolderLayout = FolderLayout { files: &["a"], private: "key" };

/// Writes a folder that holds the one file `a`.
fn write_folder(path: &Path, force: bool, content: &str) -> Result<()> {
    let folder = OutputFolder::create(path, force, LAYOUT)?;
    fs::write(folder.draft().join("a"), content).unwrap();
    folder.commit()
}

#[test]
fn a_folder_is_replaced_only_if_nothing_else_is_in_it() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("deep/set");
    drop(OutputFolder::create(&path, false, LAYOUT).unwrap());
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);

    write_folder(&path, false, "1").unwrap();
    assert_refused(write_folder(&path, false, "2"), "already exists");
    write_folder(&path, true, "2").unwrap();
    assert_eq!(fs::read(path.join("a")).unwrap(), b"2");
    fs::write(path.join("notes"), "mine").unwrap();
    assert_refused(write_folder(&path, true, "3"), "notes would be lost");
    assert_refused(write_folder(&path.join("notes"), true, "3"), "notes would be lost");
    assert_eq!(fs::read_dir(&path).unwrap().count(), 3);
}

/// Starts two writers of "0" and "1" together, and checks that one wins and that `file` is its.
fn race(file: &Path, write: impl Fn(&str) -> Result<()> + Sync) {
    let start = Barrier::new(2);
    let write = |content| (start.wait(), write(content).is_ok()).1;
    let won = thread::scope(|scope| {
        let other = scope.spawn(|| write("1"));
        [write("0"), other.join().unwrap()]
    });
    assert_ne!(won[0], won[1]);
    assert_eq!(fs::read_to_string(file).unwrap(), if won[0] { "0" } else { "1" });
}

#[test]
fn of_two_writers_exactly_one_succeeds() {
    for _ in 0..20 {
        let root = tempfile::tempdir().unwrap();
        let [file, new, empty] = ["file", "new", "empty"].map(|name| root.path().join(name));
        let output = Output::new(&file, false, &[]).unwrap();
        race(&file, |content| output.write(|file| file.write_all(content.as_bytes())));
        race(&new.join("a"), |content| write_folder(&new, false, content));
        fs::create_dir(&empty).unwrap();
        race(&empty.join("a"), |content| write_folder(&empty, false, content));
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 3);
    }
}

#[test]
fn a_live_draft_is_left_alone_even_with_force() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("set");
    for content in ["new", "replaced"] {
        let first = OutputFolder::create(&path, true, LAYOUT).unwrap();
        fs::write(first.draft().join("a"), content).unwrap();
        assert_refused(write_folder(&path, true, "second"), "another run is writing it");
        first.commit().unwrap();
        assert_eq!(fs::read_to_string(path.join("a")).unwrap(), content);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_folder_that_exists_keeps_its_identity_and_its_mode() {
        let root = tempfile::tempdir().unwrap();
        fs::set_permissions(root.path(), fs::Permissions::from_mode(0o710)).unwrap();
        let identity = || root.path().metadata().map(|found| (found.ino(), found.mode())).unwrap();
        let before = identity();
        for content in ["1", "2"] {
            write_folder(root.path(), true, content).unwrap();
            assert_eq!(identity(), before);
            assert_eq!(fs::read_to_string(root.path().join("a")).unwrap(), content);
        }
    }

    #[test]
    fn a_dangling_link_is_written_through_with_ordinary_permissions() {
        let root = tempfile::tempdir().unwrap();
        let path = |name| root.path().join(name);
        let write = |name| Output::new(path(name), true, &[])?.write(|file| file.write_all(b"new"));
        symlink("middle", path("link")).unwrap();
        symlink("target", path("middle")).unwrap();
        write("link").unwrap();
        write("plain").unwrap();
        assert!(path("link").is_symlink());
        assert_eq!(fs::read(path("target")).unwrap(), b"new");
        assert_eq!(
            path("target").metadata().unwrap().mode(),
            path("plain").metadata().unwrap().mode()
        );

        symlink("folder", path("to-folder")).unwrap();
        write_folder(&path("to-folder/"), false, "1").unwrap();
        assert!(path("to-folder").is_symlink() && path("folder/a").is_file());

        symlink("loop", path("loop")).unwrap();
        assert_refused(write("loop"), "loop");
    }
}
