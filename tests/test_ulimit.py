"""One process stays within LECTERN_THREADS, LECTERN_MEMORY and ulimit, or says why it cannot start."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from conftest import BINARY
from kernels import private_jupyter, running_kernel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")

MIB = 1 << 20
# Large enough for OpenBLAS's threads and for Lectern's own.
WORK = "sum(exp(rand(1000000))); let a = rand(400, 400); inv(a @ a.T + eye(400)); print(`worked`);"
# Takes nearly all the memory before OpenBLAS has had any.
FILL = "let kept = []; try { loop { kept.push(ones(1000000)); } } catch {} for i in 0..4 { kept.pop(); }"


def run_limited(kind, limit, code, program=BINARY, **options):
    def restrict():
        resource.setrlimit(kind, (limit, limit))

    command = [program, "-e", code]
    return subprocess.run(
        command, preexec_fn=restrict, capture_output=True, text=True, timeout=60, check=False, **options
    )


def busy_process(threads):
    """The number of threads and the processors of a process that has done large work."""
    environment = {**os.environ, "LECTERN_THREADS": str(threads)}
    with subprocess.Popen([BINARY, "-e", WORK + "loop {}"], stdout=subprocess.PIPE, env=environment) as process:
        try:
            assert process.stdout.readline() == b"worked\n"
            return psutil.Process(process.pid).num_threads(), os.sched_getaffinity(process.pid)
        finally:
            process.kill()


def test_one_thread_starts_no_pool_and_keeps_every_processor():
    # The second thread flushes the output.
    assert busy_process(1) == (2, os.sched_getaffinity(0))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
def test_two_threads_start_both_pools():
    assert busy_process(2)[0] == 2 + 2 + 1


def test_lectern_memory_bounds_what_is_resident():
    environment = {**os.environ, "LECTERN_MEMORY": "200M"}
    with subprocess.Popen([BINARY, "-e", FILL + WORK + "loop {}"], stdout=subprocess.PIPE, env=environment) as process:
        said = process.stdout.readline()
        # The peak that wait4 reports starts from this test process's own.
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.kill()
    assert said == b"worked\n"
    assert 150 * MIB < int(status.split("VmHWM:")[1].split()[0]) * 1024 <= 200 * MIB


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["-v", "-d"])
def test_address_space(kind):
    for mebibytes in [100, 400, 600]:
        result = run_limited(kind, mebibytes * MIB, WORK)
        assert result.returncode == 1 and f"ulimit allows {mebibytes} MiB" in result.stderr
    result = run_limited(kind, 640 * MIB, FILL + WORK)
    assert (result.stdout, result.stderr) == ("worked\n", "")
    # A second thread's buffer must fit. Once mapped it counts as used, which may leave no room for more data.
    result = run_limited(kind, 2048 * MIB, FILL + WORK)
    assert result.stdout == "worked\n" or (result.returncode == 1 and "2.00 GiB that ulimit allows" in result.stderr)
    assert run_limited(kind, 2048 * MIB, WORK).stdout == "worked\n"


def test_a_kernel_in_the_least_address_space(tmp_path):
    with private_jupyter(tmp_path):
        spec = Path(os.environ["JUPYTER_DATA_DIR"], "kernels/lectern/kernel.json")
        spec.write_text(spec.read_text().replace('"argv": [', f'"argv": ["prlimit", "--as={640 * MIB}", '))
        with running_kernel() as kernel:
            assert "640 MiB that ulimit allows" in kernel.run("ones(10000, 10000)")[0]["evalue"]
            assert kernel.value(FILL + WORK + "6 * 7") == "42"


def test_too_few_processes():
    result = run_as_ordinary_user(1, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    assert result.returncode == 1 and "ulimit -u" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a user with no other processes")
def test_just_enough_processes():
    # OpenBLAS starts a thread for each processor as it loads.
    assert run_as_ordinary_user(max(9, len(os.sched_getaffinity(0)))).stdout == "worked\n"


def run_as_ordinary_user(processes, **options):
    """Root is exempt from `ulimit -u`, so it hands a copy of the program to a user id that nobody has."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        user = 200_000 + os.getpid() if os.geteuid() == 0 else None
        return run_limited(resource.RLIMIT_NPROC, processes, WORK, shutil.copy(BINARY, folder), user=user, **options)
