"""No argument takes Lectern down. LECTERN_HOSTILE=all tries every case in place of a seeded sample."""

import os
import random

import hostile
import pytest
from conftest import BINARY


def outcomes(lectern, cases):
    return list(hostile.run(BINARY, lectern.folder, cases))


@pytest.mark.parametrize(("kind", "count"), [("declared", 6000), ("operations", 20_000), ("rhai", 20_000)])
def test_every_call_gives_an_answer_or_an_error(lectern, kind, count):
    reference = lectern.command("reference").stdout
    cases = list(
        {
            "declared": hostile.declared_calls(reference),
            "operations": hostile.operations(),
            "rhai": hostile.rhai_calls(),
        }[kind]
    )
    if os.environ.get("LECTERN_HOSTILE") != "all":
        cases = random.Random(0).sample(cases, count)
    results = outcomes(lectern, cases)
    assert len(results) == len(cases)
    assert [result for result in results if result[1].startswith("FAULT")] == []
    # Cases that all failed at the door would prove nothing.
    assert sum(outcome.startswith("answer") for _, outcome in results) > len(cases) / 100


def test_each_ending_is_told_apart(lectern):
    results = outcomes(lectern, ["1 + 1", "zeros(-1)", "loop {}", "exit()", "2"])
    assert [outcome.split()[0] for _, outcome in results] == ["answer", "error", "interrupted", "error", "answer"]


@pytest.mark.parametrize(
    ("body", "fault"),
    [("kill -ABRT $$", "signal 6"), ("echo panicked >&2", "panicked"), ("trap '' INT; while :; do :; done", "deaf")],
)
def test_a_fault_would_be_seen(tmp_path, body, fault):
    broken = tmp_path / "broken"
    broken.write_text(f"#!/bin/sh\necho @@ready; {body}\n")
    broken.chmod(0o755)
    [(_, outcome)] = hostile.run(broken, tmp_path, ["1"])
    assert outcome.startswith(f"FAULT: {fault}")
