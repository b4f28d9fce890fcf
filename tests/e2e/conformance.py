"""Replays the scenario folders in $CONFORMANCE. Exactly the steps that the compatibility page excuses may fail."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from node import ROOT

EXCUSE = re.compile(r"^\| `(\S+\.yaml)` \| ([\d, ]+) \|", re.MULTILINE)
FAILURE = re.compile(r"^FAILED (\S+) step (\d+):", re.MULTILINE)


def excused_steps():
    rows = EXCUSE.findall((ROOT / "docs/compatibility.md").read_text())
    return {(file, step) for file, steps in rows for step in steps.split(", ")}


@pytest.mark.parametrize(("folder", "excused"), [("pitfalls", set()), ("quickwit", excused_steps())])
def test_only_excused_steps_fail(node, folder, excused):
    home = Path(os.environ["CONFORMANCE"])
    command = [home / "replay", home / folder, "--port", str(node.port)]
    report = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False).stdout
    assert re.search(rf"^[1-9]\d* passed, {len(excused)} failed$", report, re.MULTILINE), report
    assert set(FAILURE.findall(report)) == excused, report
