"""The kernel over real sockets: Jupyter's own conformance suite, then what that leaves out."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from typing import ClassVar

import jupyter_kernel_test
import psutil
import pytest
import zmq
from conftest import BINARY
from jupyter_client.session import Session
from kernels import TIMEOUT, private_jupyter, running_kernel

ENDLESS = 'print("started"); loop {}'


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    with private_jupyter(tmp_path_factory.mktemp("jupyter")):
        yield


@pytest.fixture
def kernel():
    with running_kernel() as kernel:
        yield kernel


class TestConformance(jupyter_kernel_test.KernelTests):
    kernel_name = "lectern"
    language_name = "rhai"
    file_extension = ".rhai"
    code_hello_world = 'print("hello, world")'
    code_stderr = "LinearRegression().fit([[1, 2], [2, 4], [3, 6]], [1, 2, 4]);"
    completion_samples: ClassVar = [{"text": "linspa", "matches": {"linspace"}}]
    complete_code_samples: ClassVar = ["1 + 1", "let a = 2;", "fn f(x) { x }"]
    incomplete_code_samples: ClassVar = ["fn f(x) {", "let a = [1,", "`text"]
    invalid_code_samples: ClassVar = ["let = 3;", "1 +* 2"]
    # Help is a cell's output, so that an export keeps it.
    test_pager = None
    code_generate_error = "zeros(2) + zeros(3)"
    code_execute_result: ClassVar = [{"code": "6 * 7", "result": "42"}, {"code": "eye(2)", "mime": "text/html"}]
    code_display_data: ClassVar = [
        {"code": "plot([1, 2]);", "mime": mime} for mime in ("text/html", "image/png", "application/vnd.plotly.v1+json")
    ]
    code_history_pattern = "6 ? 7*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "linspace"
    # No built-in clears a cell's output.
    test_clear_output = None


def text_of(outputs, stream="stdout"):
    return "".join(content["text"] for kind, content in outputs if kind == "stream" and content["name"] == stream)


def test_silent_cells_and_cells_outside_the_history_take_no_number(kernel):
    assert kernel.run("let a = 1;")[0]["execution_count"] == 1
    reply, outputs = kernel.run('a = 2; print("x"); plot([1, 2]); a', silent=True)
    assert (reply["execution_count"], outputs) == (1, [])
    reply, outputs = kernel.run("a", store_history=False)
    assert (reply["execution_count"], outputs[0][1]["data"]["text/plain"]) == (1, "2")
    assert kernel.ask("history")["history"] == [[1, 1, "let a = 1;"]]


def test_user_expressions(kernel):
    answers = kernel.run("let a = 4;", user_expressions={"good": "a + 1", "bad": "b"})[0]["user_expressions"]
    assert answers["good"] == {"status": "ok", "data": {"text/plain": "5"}, "metadata": {}}
    assert answers["bad"]["status"] == "error"


@pytest.mark.parametrize(("stop", "status", "value"), [(True, "aborted", "1"), (False, "ok", "2")])
def test_an_error_aborts_the_cells_queued_behind_it(kernel, stop, status, value):
    failing = 'let a = 1; for i in 0..300000 {} throw "no";'
    requests = [kernel.client.execute(failing, stop_on_error=stop), kernel.client.execute("a = 2;")]
    assert [kernel.finish(request)[0]["status"] for request in requests] == ["error", status]
    assert kernel.value("a") == value


def test_an_aborted_cell_gets_no_number(kernel):
    requests = [kernel.client.execute(code) for code in ["oops", "1"]]
    assert [kernel.finish(request)[0].get("execution_count") for request in requests] == [1, None]


def test_a_whole_script_runs_cell_by_cell(kernel):
    script = '// %% [md]\n// Words\n// %%\n1\n// %% tags=["raises-exception"]\noops\n// %%\nplot([1, 2]);\n// %%\n2\n'
    assert kernel.ask("is_complete", code=script)["status"] == "complete"
    reply, outputs = kernel.run(script)
    assert reply["status"] == "ok"
    assert [kind for kind, _ in outputs] == ["execute_result", "error", "display_data", "execute_result"]
    reply, outputs = kernel.run("1\n// %%\noops\n// %%\n2")
    assert (reply["status"], [kind for kind, _ in outputs]) == ("error", ["execute_result", "error"])


def test_code_under_a_header_of_prose_is_pointed_out(kernel):
    assert "does not run" in kernel.run("// %% [markdown]\nprint(1);")[1][0][1]["text"]


def test_a_warning_is_shown_past_the_limit_on_text(kernel):
    warns = "LinearRegression().fit([[1, 1], [2, 2], [3, 3]], [1, 2, 4]);"
    outputs = kernel.run(f"for i in 0..20000 {{ print(i); }} {warns}")[1]
    errors = "".join(content["text"] for _, content in outputs if content["name"] == "stderr")
    assert errors.index("cut off") < errors.index("warning: ")


def test_an_error_takes_its_colour_from_the_theme(kernel):
    traceback = "\n".join(kernel.run("linspac(1)")[0]["traceback"])
    assert set(re.findall(r"\x1b\[([\d;]*)m", traceback)) == {"0", "1"}


@pytest.mark.parametrize(("question", "words"), [("linspace?", "evenly spaced"), ("let m = Ridge();\nm.fit?", "fit(")])
def test_a_question_mark_shows_help(kernel, question, words):
    assert words in kernel.value(question)


def test_cursors_count_code_points(kernel):
    before = 'let note = "é😀"; linsp'
    reply = kernel.ask("complete", code=before + "(0, 1)", cursor_pos=len(before))
    assert (reply["matches"], reply["cursor_start"], reply["cursor_end"]) == (
        ["linspace"],
        len(before) - 5,
        len(before),
    )


def test_inspection_gives_help_or_a_variables_shape_and_value(kernel):
    kernel.run("let weights = full([2, 3], 7.5);")
    shown = kernel.ask("inspect", code='"😀"; weights + 1', cursor_pos=8)["data"]["text/plain"]
    assert all(part in shown for part in ("2", "3", "7.5"))
    assert "linspace(" in kernel.ask("inspect", code="linspace(0, ", cursor_pos=12)["data"]["text/plain"]
    assert not kernel.ask("inspect", code="unknown", cursor_pos=3)["found"]


def test_text_and_charts_keep_their_order(kernel):
    outputs = kernel.run('print("a"); print("b"); plot([1, 2]); show(); print("c"); plot([2, 1]); 5')[1]
    kinds = [kind for kind, _ in outputs]
    assert kinds[kinds.index("display_data") :] == ["display_data", "stream", "execute_result", "display_data"]
    assert text_of(outputs[: kinds.index("display_data")]) == "a\nb\n"


@pytest.mark.parametrize("how", ["message", "signal"])
def test_a_busy_kernel_answers_and_can_be_interrupted(kernel, how):
    request = kernel.start("let kept = 7;" + ENDLESS)
    assert kernel.ask("kernel_info", "control")["status"] == "ok"
    with kernel.manager.connect_hb() as heartbeat:
        heartbeat.send(b"are you there")
        assert heartbeat.poll(TIMEOUT * 1000)
        assert heartbeat.recv() == b"are you there"
    if how == "message":
        assert kernel.ask("interrupt", "control") == {"status": "ok"}
    else:
        kernel.manager.signal_kernel(signal.SIGINT)
    assert kernel.finish(request)[0]["ename"] == "Interrupted"
    assert kernel.value("kept") == "7"


def test_a_slow_drawing_can_be_interrupted(kernel):
    request = kernel.start('scatter(rand(1000000), rand(1000000), s = 80000); print("drawing");')
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request)[0]["ename"] == "Interrupted"


def test_an_interrupt_while_idle_does_not_stop_the_next_cell(kernel):
    kernel.manager.signal_kernel(signal.SIGINT)
    kernel.ask("interrupt", "control")
    assert kernel.value("let n = 0; for i in 0..100000 { n += 1; } n") == "100000"


@pytest.mark.parametrize("code", ["let = ;", "zeros(2) @ zeros(3)", "fn f(n) { f(n + 1) } f(0)", "zeros(1e6, 1e6)"])
def test_variables_outlive_an_error(kernel, code):
    kernel.run("let kept = 7;")
    reply, [(kind, error)] = kernel.run(code)
    assert (reply["status"], kind) == ("error", "error")
    assert all(mark in "".join(error["traceback"]) for mark in ("\x1b[", "^"))
    assert kernel.value("kept") == "7"


@pytest.mark.parametrize("body", ['print("again");', "plot([1, 2]); show();"])
def test_endless_output_is_cut_off(kernel, body):
    request = kernel.client.execute(f"loop {{ {body} }}")
    size = 0
    while "cut off" not in (content := kernel.next(request, "iopub")["content"]).get("text", ""):
        size += len(json.dumps(content))
    kernel.manager.interrupt_kernel()
    reply, outputs = kernel.finish(request)
    assert (reply["ename"], [kind for kind, _ in outputs]) == ("Interrupted", ["error"])
    assert size < 20_000_000
    assert text_of(kernel.run('print("back")')[1]) == "back\n"


def test_rerunning_a_cell_does_not_grow_memory(kernel):
    process = psutil.Process(kernel.manager.provisioner.pid)

    def memory_after(runs):
        for _ in range(runs):
            assert kernel.value("fn twice(x) { 2 * x } let f = |x| twice(x); let a = f(ones(100, 100)); a.size")
        return process.memory_info().rss

    before = memory_after(100)
    assert memory_after(1000) - before < 2_000_000


def test_a_wrong_signature_is_dropped(kernel):
    kernel.run("let a = 1;")
    with kernel.manager.connect_shell() as shell:
        for key in (b"wrong", b""):
            Session(key=key).send(shell, "execute_request", {"code": "a = 2;"})
        kernel.client.session.send(shell, "kernel_info_request", {})
        assert shell.poll(TIMEOUT * 1000)
        assert b"kernel_info_reply" in b"".join(shell.recv_multipart())
    assert kernel.value("a") == "1"


def test_malformed_and_oversized_messages_lose_nothing(kernel):
    kernel.run("let kept = 7;")
    session = kernel.client.session

    def signed(*parts):
        return [b"<IDS|MSG>", session.sign(parts), *parts]

    header = json.dumps(session.msg_header("execute_request"), default=str).encode()
    unanswerable = [[b""], [b"<IDS|MSG>"], signed(b"{}", b"{}"), signed(b"\xff", b"{}", b"{}", b"{}")]
    for connect in (kernel.manager.connect_shell, kernel.manager.connect_control):
        with connect() as channel:
            for frames in unanswerable:
                channel.send_multipart(frames)
            for content in (b"[", b"3", b'{"code": 5}', b"[" * 100_000):
                channel.send_multipart(signed(header, b"null", b"", content))
                assert channel.poll(TIMEOUT * 1000)
                assert json.loads(channel.recv_multipart()[-1])["status"] == "error"
    with kernel.manager.connect_shell() as shell, shell.get_monitor_socket(zmq.EVENT_DISCONNECTED) as hang_ups:
        shell.send(bytes(65 << 20))
        assert hang_ups.poll(TIMEOUT * 1000)
    with socket.create_connection(("127.0.0.1", kernel.manager.shell_port)) as raw:
        raw.sendall(b"\xff" * 9 + b"\x00" * 64)
    assert kernel.ask("unheard_of")["status"] == "error"
    assert kernel.ask("complete", code="kep", cursor_pos=10**12)["matches"] == ["kept"]
    assert kernel.ask("comm_info")["comms"] == {}
    assert kernel.value("kept") == "7"


def test_a_client_that_stops_reading_holds_up_nobody(kernel):
    with kernel.manager.connect_iopub():
        for _ in range(40):
            assert len(text_of(kernel.run('let s = ""; s.pad(500000, "x"); print(s);')[1])) == 500_001


def test_an_idle_kernel_uses_no_cpu(kernel):
    kernel.run("ones(500, 500) @ ones(500, 500); print(1);")
    process = psutil.Process(kernel.manager.provisioner.pid)
    # BLAS threads spin for a moment after their last task.
    assert any(process.cpu_percent(0.3) == 0 for _ in range(10))


def test_ipc_transport(tmp_path_factory):
    with running_kernel(transport="ipc", ip=str(tmp_path_factory.mktemp("ipc") / "k")) as kernel:
        assert kernel.value("1 + 1") == "2"


@pytest.mark.parametrize("channel", ["control", "shell"])
def test_shutdown_replies_and_exits(kernel, channel):
    if channel == "control":
        kernel.start(ENDLESS)
    assert kernel.ask("shutdown", channel, restart=True) == {"status": "ok", "restart": True}
    assert kernel.manager.provisioner.process.wait(TIMEOUT) == 0


def test_restart_starts_afresh(kernel):
    kernel.run("let a = 1;")
    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(TIMEOUT)
    reply = kernel.run("a")[0]
    assert (reply["status"], reply["execution_count"]) == ("error", 1)


def test_the_kernel_exits_when_its_parent_is_gone():
    program = (
        "import os, jupyter_client.manager as m; manager, _ = m.start_new_kernel(kernel_name='lectern');"
        "print(manager.provisioner.pid, flush=True); os._exit(0)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) > 0
        # The kernel holds the pipe open for as long as it lives.
        assert parent.communicate(timeout=TIMEOUT)[0] == b""


def test_an_unsupported_signature_scheme_is_refused(lectern):
    (lectern.folder / "kernel.json").write_text('{"signature_scheme": "hmac-md5", "key": "k"}')
    result = lectern.command("kernel", "start", "kernel.json")
    assert result.returncode == 1
    assert "hmac-md5" in result.stderr


@pytest.mark.parametrize("options", [["--prefix", "env"], ["--sys-prefix"]])
def test_install_needs_no_jupyter(lectern, options):
    result = lectern.command("kernel", "install", *options, env={"PATH": "", "VIRTUAL_ENV": "env"})
    assert result.returncode == 0, result.stderr
    folder = lectern.folder / "env/share/jupyter/kernels/lectern"
    assert os.path.samefile(json.loads((folder / "kernel.json").read_text())["argv"][0], BINARY)
    assert (folder / "logo-64x64.png").read_bytes().startswith(b"\x89PNG")
    assert "plotly.js v3.0.1" in (folder / "plotly.min.js").read_text()[:100]


def test_the_kernelspec_spares_the_kernel_a_restart(kernel):
    """The program restarts itself only to add variables, so it should have none but those it was launched with."""
    given = {**os.environ, **kernel.manager.kernel_spec.env}
    in_use = psutil.Process(kernel.manager.provisioner.pid).environ()
    assert {name for name, value in in_use.items() if given.get(name) != value} <= {
        "JPY_PARENT_PID",
        "PYTEST_CURRENT_TEST",
    }
