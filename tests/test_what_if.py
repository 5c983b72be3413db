"""--set, --seed, --watch and sweeps."""

import json
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pexpect
import pytest
from browser import chromium, offline_page
from conftest import BINARY

SCRIPT = """let a = 1;
const B = 2 +
    3;
let name = "rbf";
let v = ones(2);
let items = [1];
let noise = rand();
let total = a * B + noise;
"""


@pytest.mark.parametrize(
    ("setting", "expression", "wanted"),
    [
        ("a=10", "a * B", 50),
        ("a=-1e-3", "a ** 2", 1e-6),
        ("B=true", "B", True),
        ("name=poly", "name", "poly"),
        ("name=007", "name", "007"),
        ("name=3", "name", 3),
        ('name="10"', "name", "10"),
        ("v=[[1, 2], [3, 4]]", "v * 2", [[2, 4], [6, 8]]),
        ("items=[1, 2]", "items + [3]", [1, 2, 3]),
        *[
            (f"name={text}", "name", text)
            for text in ['x"; exit(); "', "${exit()}", "exit()", "1 // 2", "a\\b\n// %%\né"]
        ],
    ],
)
def test_set_replaces_a_value_and_runs_nothing(lectern, setting, expression, wanted):
    result = lectern.run(f"{SCRIPT}print(to_json({expression}));", "--set", setting)
    assert json.loads(result.stdout) == wanted


def test_set_keeps_the_line_numbers(lectern):
    assert "script.rhai:9:" in lectern.run(SCRIPT + "oops", "--set", "B=1").stderr


@pytest.mark.parametrize(
    ("more", "setting", "words"),
    [
        ("{ let inner = 1; }", "inner=1", "a, B, name, v, items, noise, total"),
        ("// %%\nlet a = 2;", "a=3", "line 1 and line 10"),
        ("let [p, q] = [1, 2];", "p=3", "of its own"),
        ("", "a=exit()", "never code"),
        ("", "a", "NAME=VALUE"),
    ],
)
def test_a_wrong_setting_stops_before_anything_runs(lectern, more, setting, words):
    result = lectern.run(f"{SCRIPT}{more}\nprint(1);", "--set", setting)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def first_draw(seed):
    return np.random.RandomState(seed).rand()


@pytest.mark.parametrize("code", ["print(rand());", "seed(1); print(rand());"])
def test_seed_overrides_the_script(lectern, code):
    assert float(lectern.run(code, "--seed", 5).stdout) == first_draw(5)


def sweep(lectern, code, *options):
    (lectern.folder / "script.rhai").write_text(code)
    result = lectern.command("sweep", "script.rhai", "--csv", "out.csv", *options)
    saved = lectern.folder / "out.csv"
    return result, pd.read_csv(saved) if saved.exists() else None


def test_a_sweep_runs_every_combination_with_the_same_draws(lectern):
    result, table = sweep(lectern, SCRIPT, "--set", "a=1,2.5", "--set", "B=logspace(0, 2, 3)", "--report", "total,name")
    assert (result.returncode, result.stderr) == (0, "")
    assert list(table.columns) == ["a", "B", "total", "name", "error"]
    assert table[["a", "B"]].values.tolist() == [[a, b] for a in (1, 2.5) for b in (1, 10, 100)]
    np.testing.assert_allclose(table.total, table.a * table.B + first_draw(0), rtol=1e-15)
    assert set(table.name) == {"rbf"}
    assert result.stdout.split()[:8] == ["a", "B", "total", "name", "1", "1", "1.54881", "rbf"]


def test_repeats_give_the_mean_and_spread_over_seeds(lectern):
    _, table = sweep(lectern, "seed(99);" + SCRIPT, "--set", "a=1,2", "--report", "noise", "--repeat", 4, "--seed", 10)
    draws = [first_draw(seed) for seed in range(10, 14)]
    np.testing.assert_allclose(table[["noise", "noise_sd"]], [[np.mean(draws), np.std(draws, ddof=1)]] * 2)


def test_a_failed_run_is_a_row(lectern):
    result, table = sweep(lectern, "let i = 0;\nlet error = [5, 6][i];", "--set", "i=0,9,1", "--report", "error")
    assert result.returncode == 1 and "out of range" in result.stdout
    assert table.error.fillna(0).tolist() == [5, 0, 6]
    assert table.error_.isna().tolist() == [True, False, True] and "script.rhai:2" in table.error_[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--set", "a=1", "--report", "totl"], "total"),
        (["--set", "a=linspace(0, exit(), 2)", "--report", "a"], "only numbers"),
        (["--set", "a=range(2000)", "--set", "B=range(2000)", "--report", "a"], "--shard"),
        (["--set", "a=1", "--report", "a", "--shard", "0/2"], "from 1 to N"),
        (["--set", "a=1", "--report", "a", "--html", "script.rhai"], "the script itself"),
        (["--set", "a=1", "--report", "a", "--html", "absent/out.html"], "no folder"),
    ],
)
def test_a_wrong_sweep_is_refused_at_once(lectern, options, words):
    result, table = sweep(lectern, SCRIPT, *options)
    assert (result.returncode, table) == (2, None) and words in result.stderr


def test_parallel_runs_keep_their_files_apart(lectern):
    code = 'let a = 0; save_npy("a.npy", [a]); sleep(0.02); let back = load_npy("a.npy"); plot([a]); savefig("a.svg");'
    _, table = sweep(lectern, code, "--set", "a=1,2,3,4", "--report", "back")
    assert table.back.tolist() == [1, 2, 3, 4]
    assert [np.load(lectern.folder / f"a-run{run}.npy")[0] for run in (1, 2, 3, 4)] == [1, 2, 3, 4]
    assert len(list(lectern.folder.glob("a-run?.svg"))) == 4


@pytest.mark.parametrize("shards", [4, 9])
def test_shards_under_gnu_parallel_join_into_the_whole(lectern, shards):
    options = ["--set", "a=1,2,3", "--set", "name=x,y", "--report", "total", "--repeat", "2"]
    sweep(lectern, SCRIPT, *options)
    numbers = [str(shard + 1) for shard in range(shards)]
    command = [BINARY, "sweep", "script.rhai", *options, "--shard", f"{{}}/{shards}", "--csv", "{}.csv"]
    subprocess.run(["parallel", *command, ":::", *numbers], cwd=lectern.folder, check=True, capture_output=True)
    joined = subprocess.check_output(["awk", "NR == 1 || FNR > 1", *(f"{n}.csv" for n in numbers)], cwd=lectern.folder)
    assert joined == (lectern.folder / "out.csv").read_bytes()


def stopped_sweep(lectern, values, *signals, prefix=()):
    """Sends the signals once the run with `a` = 3 has begun, and gives the exit status and stderr."""
    (lectern.folder / "script.rhai").write_text('let a = 0; if a > 2 { save_npy("here.npy", [a]); loop { } }')
    command = [*prefix, BINARY, "sweep", "script.rhai", "--set", f"a={values}", "--report", "a", "--csv", "out.csv"]
    # The tests may themselves run under nohup, which the sweep would inherit.
    options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    with subprocess.Popen(command, cwd=lectern.folder, env={"LECTERN_THREADS": "1"}, **options) as process:
        while not list(lectern.folder.glob("here-run*.npy")):
            assert process.poll() is None
            time.sleep(0.01)
        for number in signals:
            process.send_signal(number)
        return process.wait(30), process.stderr.read().decode()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_stopped_sweep_keeps_the_finished_rows_and_the_old_results(lectern, number):
    (lectern.folder / "out.csv").write_text("old")
    status, errors = stopped_sweep(lectern, "1,2,3,4", number)
    assert status == 128 + number and "2 of 4" in errors and "out.csv.~1~" in errors
    assert pd.read_csv(lectern.folder / "out.csv").a.tolist() == [1, 2]
    assert (lectern.folder / "out.csv.~1~").read_text() == "old"


def test_a_sweep_stopped_before_its_first_row_writes_nothing(lectern):
    (lectern.folder / "out.csv").write_text("old")
    assert stopped_sweep(lectern, "3,4", signal.SIGINT)[0] == 130
    assert [path.read_text() for path in lectern.folder.glob("out.csv*")] == ["old"]


def test_a_sweep_under_nohup_outlasts_its_terminal(lectern):
    assert stopped_sweep(lectern, "1,3", signal.SIGHUP, signal.SIGINT, prefix=["nohup"])[0] == 130


def test_a_sweep_in_which_every_run_fails_sets_the_old_results_aside(lectern):
    (lectern.folder / "script.rhai").write_text("let a = 1; oops")
    (lectern.folder / "out.csv").write_text("old")
    for _ in range(2):
        assert lectern.command("sweep", "script.rhai", "--report", "a", "--csv", "out.csv").returncode == 1
    assert (lectern.folder / "out.csv.~1~").read_text() == "old"


@pytest.mark.parametrize(
    "options",
    [["--csv", "data.csv"], ["--csv", "link.csv"], ["--html", "part.rhai"], ["--csv", "new", "--html", "new"]],
    ids=" ".join,
)
def test_a_sweep_never_saves_over_what_its_script_reads(lectern, options):
    files = {
        "data.csv": "x\n1\n",
        "part.rhai": "fn one() { 1 }",
        "script.rhai": 'import "part" as part; let a = 1; let t = read_csv("./data" + ".csv");',
    }
    for name, text in files.items():
        (lectern.folder / name).write_text(text)
    (lectern.folder / "link.csv").hardlink_to(lectern.folder / "data.csv")
    result = lectern.command("sweep", "script.rhai", "--set", "a=1,2,3", "--report", "a", *options)
    assert result.returncode == 2 and options[1] in result.stderr
    assert {name: (lectern.folder / name).read_text() for name in files} == files


def test_a_sweeps_page_has_its_chart_and_keeps_text_as_text(lectern):
    texts = ["<img src=x onerror=alert(1)>", "=1+1"]
    _, table = sweep(lectern, SCRIPT, "--set", f"name={','.join(texts)}", "--report", "total", "--html", "lines.html")
    assert table.name[1] == "'=1+1"
    sweep(lectern, SCRIPT, "--set", "a=1,2", "--set", "B=1,2,3", "--report", "total", "--html", "map.html")
    with chromium() as browser, offline_page(browser) as page:
        for name, drawn, first_column in [("lines", ".scatterlayer .point", texts), ("map", ".hm image", [*"111222"])]:
            page.goto((lectern.folder / f"{name}.html").as_uri())
            page.wait_for_selector(drawn, state="attached")
            assert page.locator("tbody th").all_inner_texts() == first_column
        assert page.errors == page.blocked == []


def test_watch_follows_saves_imports_and_data(lectern):
    def save(name, text):
        (lectern.folder / "draft").write_text(text)
        (lectern.folder / "draft").rename(lectern.folder / name)

    def expect(text):
        watch.expect_exact(text)
        watch.expect_exact("Watching")

    save("script.rhai", "print(10 + 1);")
    with pexpect.spawn(str(BINARY), ["run", "--watch", "script.rhai"], cwd=lectern.folder, encoding="utf-8") as watch:
        expect("11")
        (lectern.folder / "script.rhai").write_text(
            'import "part" as part; print(part::X + read_csv("t.csv")["a"][0]);'
        )
        expect("cannot import")
        save("t.csv", "a\n100\n")
        save("part.rhai", "export let X = 20;")
        expect("120")
        save("t.csv", "a\n200\n")
        expect("220")
        save("part.rhai", 'print("end" + "less"); loop { }')
        watch.expect_exact("endless")
        save("part.rhai", "export let X = 30;")
        expect("230")
        watch.sendintr()
        watch.expect(pexpect.EOF)
        assert watch.wait() == 130
