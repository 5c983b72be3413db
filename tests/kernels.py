"""A real Jupyter client for the kernel under test."""

import os
import subprocess
from contextlib import contextmanager
from unittest import mock

from conftest import BINARY
from jupyter_client import KernelManager

TIMEOUT = 30


@contextmanager
def private_jupyter(folder):
    """Installs the kernel in `folder`, and keeps Jupyter away from the user's own settings."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    variables = {name: str(folder / name.lower()) for name in names}
    variables |= dict.fromkeys(["JUPYTER_DATA_DIR", "JUPYTER_PATH"], str(folder / "data"))
    with mock.patch.dict(os.environ, variables):
        subprocess.run([BINARY, "kernel", "install"], check=True, capture_output=True)
        yield


class Kernel:
    def __init__(self, manager):
        self.manager = manager
        self.client = manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(TIMEOUT)

    def send(self, kind, content, channel="shell"):
        message = self.client.session.msg(kind, content)
        getattr(self.client, f"{channel}_channel").send(message)
        return message["msg_id"]

    def next(self, request, channel):
        while True:
            message = getattr(self.client, f"get_{channel}_msg")(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") == request:
                return message

    def ask(self, kind, channel="shell", **content):
        return self.next(self.send(f"{kind}_request", content, channel), channel)["content"]

    def outputs(self, request):
        """The type and content of what a request publishes, up to its idle status."""
        outputs = []
        while (message := self.next(request, "iopub"))["content"].get("execution_state") != "idle":
            if message["msg_type"] not in ("status", "execute_input"):
                outputs.append((message["msg_type"], message["content"]))
        return outputs

    def finish(self, request):
        return self.next(request, "shell")["content"], self.outputs(request)

    def run(self, code, **options):
        return self.finish(self.send("execute_request", {"code": code, **options}))

    def value(self, code):
        reply, outputs = self.run(code)
        assert reply["status"] == "ok", reply
        return outputs[-1][1]["data"]["text/plain"]

    def start(self, code):
        """Starts a cell that prints, and returns once its first text has arrived."""
        request = self.send("execute_request", {"code": code})
        while self.next(request, "iopub")["msg_type"] != "stream":
            pass
        return request


@contextmanager
def running_kernel(**options):
    manager = KernelManager(kernel_name="lectern", **options)
    manager.start_kernel()
    try:
        kernel = Kernel(manager)
        yield kernel
        kernel.client.stop_channels()
    finally:
        manager.shutdown_kernel(now=True)
