"""Runs clang-tidy on C++ files, and remembers which ones passed. It takes a flag for Clang, and then their names.

A pass is keyed on the tool, its configuration, the flags and the bytes of everything that the source includes. Paths in
the key are relative, so every checkout on a machine shares one cache. A header is checked through the sources that
include it.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "millrace-tidy"
JOBS = int(os.environ.get("JOBS") or len(os.sched_getaffinity(0)))
FLAGS = f"{sys.argv[1]} -Wno-unknown-warning-option"
DATABASE = BUILD / "tidy/compile_commands.json"
TIDY = ["clang-tidy-22", "--quiet", "-p", str(DATABASE.parent)]


@dataclass(frozen=True)
class Unit:
    """One source file, as the build compiles it."""

    source: Path
    command: str
    inputs: frozenset[Path]


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout


@cache
def resolved(name: str) -> Path:
    return (BUILD / name).resolve()


@cache
def digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def scan_units() -> dict[Path, Unit]:
    """The sources of the build. One that cannot be preprocessed is reported by the scanner and left out."""
    entries = json.loads((BUILD / DATABASE.name).read_text())
    for entry in entries:
        entry["command"] += f" {FLAGS}"
    DATABASE.parent.mkdir(exist_ok=True)
    DATABASE.write_text(json.dumps(entries))
    commands = {resolved(entry["file"]): entry["command"] for entry in entries}
    rules = output_of("clang-scan-deps-22", f"--compilation-database={DATABASE}", "-j", str(JOBS))
    units = {}
    for rule in rules.replace("\\\n", "").replace("\\ ", "\0").splitlines():
        source, *headers = (resolved(name.replace("\0", " ")) for name in rule.split()[1:])
        units[source] = Unit(source, commands[source], frozenset([source, *headers]))
    return units


def choose(units: dict[Path, Unit], files: Sequence[Path]) -> tuple[list[Unit], list[Path]]:
    """The units that cover the files, and the files that no unit covers."""
    chosen = [units[file] for file in files if file in units]
    uncovered = []
    for file in files:
        if any(file in unit.inputs for unit in chosen):
            continue
        if includers := [unit for unit in units.values() if file in unit.inputs]:
            chosen.append(min(includers, key=lambda unit: len(unit.inputs)))
        else:
            uncovered.append(file)
    return chosen, uncovered


def pass_marker(unit: Unit, version: str) -> Path:
    configurations = [path for folder in unit.source.parents if (path := folder / ".clang-tidy").exists()]
    contents = [f"{path} {digest(path)}" for path in [*unit.inputs, *configurations]]
    facts = sorted(fact.replace(str(ROOT), "") for fact in [version, *TIDY, unit.command, *contents])
    return PASSES / sha256("\n".join(facts).encode()).hexdigest()


def check(unit: Unit, marker: Path) -> bool:
    result = subprocess.run([*TIDY, unit.source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
        return False
    marker.touch()
    return True


def main() -> int:
    units, uncovered = choose(scan_units(), [Path(name).resolve() for name in sys.argv[2:]])
    for file in uncovered:
        print(f"{file}: error: the build neither compiles nor includes this file")

    PASSES.mkdir(parents=True, exist_ok=True)
    version = output_of(TIDY[0], "--version")
    markers = {unit: pass_marker(unit, version) for unit in units}
    stale = sorted((unit for unit in units if not markers[unit].exists()), key=lambda unit: -len(unit.inputs))
    print(f"clang-tidy: checking {len(stale)} of {len(units)} sources", flush=True)
    with ThreadPoolExecutor(JOBS) as pool:
        verdicts = list(pool.map(lambda unit: check(unit, markers[unit]), stale))
    return 0 if all(verdicts) and not uncovered else 1


if __name__ == "__main__":
    sys.exit(main())
