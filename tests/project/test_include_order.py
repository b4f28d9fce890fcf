"""Includes run one way: actors -> src -> subprojects, and within src/ only towards the earlier folders."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE_FOLDERS = """
    proto config supervision storage query access mapping metastore ingest indexing repair sources search tail cluster
    otlp http api cli ui
""".split()

# Each layer may include itself and those before it.
LAYERS = ["subprojects/base", "subprojects/splitindex", *(f"src/{folder}" for folder in SOURCE_FOLDERS), "actors"]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def layer_of(path):
    return next((layer for layer in LAYERS if path.is_relative_to(layer)), None)


def resolve(root, file, name):
    """The project's file that an include names, or None for a system header."""
    name = re.sub(r"\.pb\.h$", ".proto", name)
    for folder in [file.parent, "subprojects/base", "subprojects/splitindex", "src", "actors", ".", "tests"]:
        if (candidate := (root / folder / name).resolve()).is_file() and candidate.is_relative_to(root):
            return candidate.relative_to(root)
    return None


def sources(root):
    folders = ["subprojects", "src", "actors"]
    return sorted(path.relative_to(root) for folder in folders for path in (root / folder).rglob("*.[ch]pp"))


def violations(root):
    for file in sources(root):
        if (layer := layer_of(file)) is None:
            yield f"{file} is in no layer"
            continue
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        for name in INCLUDE.findall((root / file).read_text()):
            target = resolve(root, file, name)
            if (name.startswith("caf/") and layer != "actors") or (target and layer_of(target) not in allowed):
                yield f"{file} includes {name}"


def test_the_project_includes_one_way():
    assert sources(ROOT)
    assert list(violations(ROOT)) == []


@pytest.mark.parametrize(
    ("file", "name", "target"),
    [
        ("subprojects/base/base/a.hpp", "splitindex/b.hpp", "subprojects/splitindex/splitindex/b.hpp"),
        ("subprojects/splitindex/splitindex/a.cpp", "storage/b.hpp", "src/storage/b.hpp"),
        ("src/storage/a.cpp", "search/b.hpp", "src/search/b.hpp"),
        ("src/storage/a.cpp", "../search/b.hpp", "src/search/b.hpp"),
        ("src/api/a.cpp", "actors/node/b.hpp", "actors/node/b.hpp"),
        ("src/api/a.cpp", "caf/all.hpp", "elsewhere.hpp"),
        ("actors/node/a.cpp", "support/b.hpp", "tests/support/b.hpp"),
    ],
)
def test_an_include_against_the_order_is_found(tmp_path, file, name, target):
    for path, text in [(file, f'#include "{name}"\n'), (target, "")]:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    assert list(violations(tmp_path)) == [f"{file} includes {name}"]


def test_a_folder_outside_the_layout_is_found(tmp_path):
    (tmp_path / "src/util").mkdir(parents=True)
    (tmp_path / "src/util/a.hpp").touch()
    assert list(violations(tmp_path)) == ["src/util/a.hpp is in no layer"]
