"""Every writer treats a file as the shell's `>` does."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BINARY

# Root may write to anything, so under root these tests run the program as nobody.
USER, GROUP = (65534, 65534) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
AS_USER = {"user": USER, "group": GROUP, "extra_groups": []} if os.geteuid() == 0 else {}
TO_CSV = 'table(["a"], [[1, 2]]).to_csv("{}");'
CSV = "a\n1\n2\n"
WRITERS = {
    "out.csv": ["-e", TO_CSV.format("out.csv")],
    "out.svg": ["-e", 'plot([1, 2]); savefig("out.svg");'],
    "out.npy": ["-e", 'save_npy("out.npy", [1, 2]);'],
    "out.html": ["export", "a.rhai", "-o", "out.html"],
    "out.ipynb": ["export", "a.rhai", "-o", "out.ipynb", "--force"],
    "sweep.csv": ["sweep", "a.rhai", "--report", "a", "--csv", "sweep.csv"],
}


@pytest.fixture(scope="module")
def program():
    """A copy of the program that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(shutil.copy(BINARY, folder))


@pytest.fixture
def folder(program):
    folder = Path(tempfile.mkdtemp(dir=program.parent))
    os.chown(folder, USER, GROUP)
    (folder / "a.rhai").write_text("let a = 1;")
    yield folder
    folder.chmod(0o700)


@pytest.fixture
def run(program, folder):
    def run(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([program, *arguments], cwd=folder, text=True, timeout=120, check=False, **options)

    return run


def users_file(path, mode, text="old"):
    path.write_text(text)
    os.chown(path, USER, GROUP)
    path.chmod(mode)
    return path


@pytest.mark.parametrize("name", WRITERS)
def test_a_read_only_file_is_refused(run, folder, name):
    path = users_file(folder / name, 0o444)
    result = run(*WRITERS[name], **AS_USER)
    assert (result.returncode, path.read_text()) == (1, "old")
    assert f"cannot write {name}: Permission denied" in result.stderr


@pytest.mark.parametrize("name", WRITERS)
def test_every_name_of_a_file_gets_the_new_contents(run, folder, name):
    path = users_file(folder / name, 0o644, "old" * 100_000)
    (folder / "other").hardlink_to(path)
    assert run(*WRITERS[name]).returncode == 0
    assert path.samefile(folder / "other") and b"oldold" not in path.read_bytes()


def test_a_file_keeps_its_owner_permissions_and_attributes(run, folder):
    path = users_file(folder / "out.csv", 0o640)
    os.setxattr(path, "user.course", b"statistics")
    assert run(*WRITERS["out.csv"]).returncode == 0
    about = path.stat()
    assert (path.read_text(), about.st_uid, about.st_gid, about.st_mode & 0o777) == (CSV, USER, GROUP, 0o640)
    assert os.getxattr(path, "user.course") == b"statistics"


def test_a_shared_file_stays_its_owners(run, folder):
    path = folder / "out.csv"
    path.write_text("old")
    path.chmod(0o666)
    assert run(*WRITERS["out.csv"], **AS_USER).returncode == 0
    assert (path.read_text(), path.stat().st_uid) == (CSV, os.geteuid())
    assert sorted(os.listdir(folder)) == ["a.rhai", "out.csv"]


def test_a_writable_file_in_a_read_only_folder_is_written(run, folder):
    path = users_file(folder / "out.csv", 0o644)
    folder.chmod(0o555)
    assert (run(*WRITERS["out.csv"], **AS_USER).stderr, path.read_text()) == ("", CSV)


def test_a_link_to_a_missing_file_is_followed_and_a_loop_is_refused(run, folder):
    (folder / "data").mkdir()
    (folder / "out.csv").symlink_to("data/real.csv")
    assert run(*WRITERS["out.csv"]).returncode == 0
    assert (folder / "out.csv").is_symlink() and (folder / "data/real.csv").read_text() == CSV
    (folder / "loop.csv").symlink_to("loop.csv")
    assert "symbolic links" in run("-e", TO_CSV.format("loop.csv")).stderr
    assert (folder / "loop.csv").is_symlink()


@pytest.mark.parametrize("device", ["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/{}"])
def test_a_redirected_stream_is_added_to(run, folder, device):
    log = folder / "log"
    log.write_text("before\n")
    with log.open("a") as stream:
        code = 'print("first");' + TO_CSV.format(device.format(stream.fileno())) + 'print("after");'
        run("-e", code, stdout=stream, stderr=stream, pass_fds=[stream.fileno()])
    assert log.read_text() == f"before\nfirst\n{CSV}after\n"


def test_a_full_disk_keeps_the_old_contents_of_a_linked_file(run, folder):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

    path = users_file(folder / "out.npy", 0o644)
    (folder / "other").hardlink_to(path)
    result = run("-e", 'save_npy("out.npy", rand(5000));', preexec_fn=fill)
    assert (result.returncode, path.read_text()) == (1, "old")
