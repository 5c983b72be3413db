"""Firefox and WebKitGTK, which Playwright cannot drive as a system installs them.

Each is a function that takes a WebDriver command. Their proxy is a socket of ours that accepts nothing.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection


def until(attempt, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


@contextmanager
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def running(command, home):
    env = {**os.environ, "HOME": str(home), "XDG_DATA_HOME": str(home), "XDG_CACHE_HOME": str(home)}
    with subprocess.Popen(command, env=env, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(home):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is missing: run `tools/setup.sh test`"
    with closed_port() as proxy:
        settings = {"marionette.port": 0, "network.proxy.type": 1}
        # Marionette's own settings would give all files one origin, which no reader's Firefox does.
        settings |= {"remote.prefs.recommended": False, "focusmanager.testmode": True}
        settings |= {"datareporting.policy.dataSubmissionEnabled": False, "browser.preonboarding.enabled": False}
        for scheme in ["http", "ssl"]:
            settings |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": proxy}
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
        (home / "user.js").write_text("".join(lines))
        with running([program, "--headless", "--marionette", "--profile", home], home):
            note = home / "MarionetteActivePort"
            port = int(until(lambda: note.exists() and note.read_text()))
            with socket.create_connection(("127.0.0.1", port), 120) as link, link.makefile("rb") as stream:

                def receive():
                    length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
                    return json.loads(stream.read(int(length)))

                def command(name, **arguments):
                    message = json.dumps([0, 1, f"WebDriver:{name}", arguments]).encode()
                    link.sendall(b"%d:%s" % (len(message), message))
                    _, _, error, result = receive()
                    assert not error, error
                    return (result or {}).get("value")

                receive()
                command("NewSession")
                yield command


@contextmanager
def webkit(home):
    with closed_port() as port:
        pass
    routes = {"Navigate": "url", "ExecuteScript": "execute/sync", "PerformActions": "actions"}

    def post(path, body):
        link = HTTPConnection("127.0.0.1", port, timeout=120)
        link.request("POST", path, json.dumps(body))
        reply = link.getresponse()
        value = json.load(reply)["value"]
        assert reply.status == 200, value
        return value

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with closed_port() as proxy, running(["xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"], home):
        until(is_listening)
        settings = {"proxyType": "manual", "httpProxy": f"127.0.0.1:{proxy}", "sslProxy": f"127.0.0.1:{proxy}"}
        session = post("/session", {"capabilities": {"alwaysMatch": {"proxy": settings}}})["sessionId"]
        yield lambda name, **arguments: post(f"/session/{session}/{routes[name]}", arguments)
