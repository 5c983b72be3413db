"""The wheel under a real JupyterHub on loopback: a lesson in a browser, then a class. Slow: `make test-hub` runs it."""

import json
import os
import secrets
import socket
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import psutil
import pytest
import websocket
from browser import chromium, offline_page
from installing import new_environment, wheel
from jupyter_client.session import Session
from test_jupyterlab import run_afresh

KERNELS = 50
IDLE_SECONDS = 20
PATIENCE = 300
MIB = 1 << 20


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Hub:
    """One student's view of it."""

    def __init__(self, folder):
        self.home, self.password, self.token = folder / "student", secrets.token_hex(), secrets.token_hex()
        public, internal, proxy = free_ports(3)
        self.url = f"http://127.0.0.1:{public}/course/"
        self.config = {
            "JupyterHub": {
                "bind_url": self.url,
                "hub_bind_url": f"http://127.0.0.1:{internal}",
                "authenticator_class": "shared-password",
                "spawner_class": "simple",
                "services": [{"name": "check", "api_token": self.token}],
                "load_roles": [
                    {"name": "check", "services": ["check"], "scopes": ["admin:users", "servers", "access:servers"]}
                ],
                "log_level": "WARN",
            },
            "ConfigurableHTTPProxy": {"api_url": f"http://127.0.0.1:{proxy}", "log_level": "warn"},
            "Authenticator": {"allowed_users": ["student"]},
            "SharedPasswordAuthenticator": {"user_password": self.password},
            "SimpleLocalProcessSpawner": {"home_dir_template": str(self.home)},
            "Spawner": {
                "ip": "127.0.0.1",
                "http_timeout": PATIENCE,
                "environment": {"LECTERN_THREADS": "1", "LECTERN_MEMORY": "1G"},
                "args": [
                    *("--ServerApp.log_level=WARN", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
                    "--LabApp.expose_app_in_browser=True",
                    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
                    *(["--allow-root"] if os.geteuid() == 0 else []),
                ],
            },
        }

    def ask(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.url + path, data, {"Authorization": f"token {self.token}"})
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return json.loads(response.read() or "null")

    def wait_for(self, path, ready):
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(URLError):
                if ready(self.ask(path)):
                    return
            time.sleep(0.5)
        pytest.fail(f"the hub was never ready at {path}")

    def run_in_new_kernel(self, cells):
        """Returns all that the kernel sends, and leaves it running."""
        kernel = self.ask("user/student/api/kernels", {"name": "lectern"})["id"]
        session, received = Session(), []
        url = (
            f"ws{self.url.removeprefix('http')}user/student/api/kernels/{kernel}/channels?session_id={session.session}"
        )
        options = {"header": [f"Authorization: token {self.token}"], "skip_utf8_validation": True}
        with closing(websocket.create_connection(url, PATIENCE, http_no_proxy=["127.0.0.1"], **options)) as channel:
            for code in cells:
                request = session.msg("execute_request", {"code": code, "silent": False})
                channel.send(json.dumps({**request, "channel": "shell"}, default=str))
                while True:
                    received.append(message := json.loads(channel.recv()))
                    state = message["content"].get("execution_state")
                    assert state not in ("restarting", "dead")
                    if state == "idle" and message["parent_header"].get("msg_id") == request["msg_id"]:
                        break
        return received

    def kernels(self):
        return {
            child for child in psutil.Process(self.process.pid).children(recursive=True) if child.name() == "lectern"
        }


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    programs = new_environment(folder / "environment", wheel(), "jupyterhub", "jupyterlab")
    subprocess.run(["npm", "install", "--no-audit", "--prefix", folder, "configurable-http-proxy@5"], check=True)
    hub = Hub(folder)
    subprocess.run([programs / "lectern", "lessons", hub.home], check=True, stdout=subprocess.DEVNULL)
    (folder / "hub.json").write_text(json.dumps(hub.config))
    environment = {"PATH": f"{programs}:{folder}/node_modules/.bin:{os.environ['PATH']}", "HOME": str(folder)}
    with subprocess.Popen([programs / "jupyterhub", "-f", "hub.json"], cwd=folder, env=environment) as hub.process:
        try:
            hub.wait_for("hub/api/users/student", bool)
            hub.ask("hub/api/users/student/server", {})
            hub.wait_for("hub/api/users/student", lambda user: user["server"])
            yield hub
        finally:
            started = psutil.Process(hub.process.pid).children(recursive=True)
            hub.process.terminate()
            for process in psutil.wait_procs(started, timeout=60)[1]:
                process.kill()


def test_a_student_logs_in_and_runs_a_lesson(hub):
    with chromium() as browser, offline_page(browser) as page:
        loaded = []
        page.on("response", lambda response: response.ok and loaded.append(response.url))
        page.goto(f"{hub.url}hub/login?next=/course/hub/home")
        page.get_by_label("Username").fill("student")
        page.get_by_label("Password").fill(hub.password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("**/hub/home")
        run_afresh(page, f"{hub.url}user/student/lab/tree/work.ipynb", hub.home / "work.ipynb")
        assert [url for url in loaded if url.startswith(f"{hub.url}user/student/kernelspecs/lectern/plotly.min.js")]
        page.screenshot(path=hub.home / "lesson.png")
        print(f"\nA picture of the lesson is at {hub.home / 'lesson.png'}")


def test_the_hubs_memory_setting_reaches_the_kernel(hub):
    messages = hub.run_in_new_kernel(["let kept = 7; ones(20000, 20000);", "kept"])
    contents = {message["msg_type"]: message["content"] for message in messages}
    assert "LECTERN_MEMORY" in contents["error"]["evalue"]
    assert contents["execute_result"]["data"]["text/plain"] == "7"


def processor_seconds(process):
    """From the scheduler's count of nanoseconds, since the usual count of ticks is too coarse."""
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process.pid}/task").glob("*/schedstat")) / 1e9


def test_a_class_at_once(hub):
    lessons = [nbformat.read(path, 4) for path in sorted(hub.home.glob("[0-9]*.ipynb"))]
    code = [[cell.source for cell in lesson.cells if cell.cell_type == "code"] for lesson in lessons]
    earlier, start = hub.kernels(), time.monotonic()
    with ThreadPoolExecutor(KERNELS) as pool:
        runs = [pool.submit(hub.run_in_new_kernel, code[seat % len(code)]) for seat in range(KERNELS)]
    failures = [run.exception() for run in runs if run.exception()]
    for messages in (run.result() for run in runs if not run.exception()):
        failures += [message["content"]["evalue"] for message in messages if message["msg_type"] == "error"]
        assert any("image/png" in message["content"].get("data", {}) for message in messages)
    print(f"\n{KERNELS} kernels, {len(code)} lessons: {len(failures)} failures in {time.monotonic() - start:.0f} s")
    kernels = hub.kernels() - earlier
    assert failures == [] and len(kernels) == KERNELS

    def report(name, values):
        print(f"{name}: median {statistics.median(values):.2f}, most {max(values):.2f}, in all {sum(values):.2f}")

    memory = [kernel.memory_full_info() for kernel in kernels]
    report("Resident MiB", [use.rss / MIB for use in memory])
    report("Resident MiB, with shared pages divided", [use.pss / MIB for use in memory])
    report("Threads", [kernel.num_threads() for kernel in kernels])
    time.sleep(2)
    before = {kernel: processor_seconds(kernel) for kernel in kernels}
    report("Processor seconds for the lesson", list(before.values()))
    time.sleep(IDLE_SECONDS)
    idle = [(processor_seconds(kernel) - used) / IDLE_SECONDS * 100 for kernel, used in before.items()]
    print(f"Idle: {statistics.median(idle):.4f}% of a core each, {sum(idle):.3f}% in all")
    assert max(idle) < 0.1
