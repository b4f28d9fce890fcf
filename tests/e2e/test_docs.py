"""Runs the examples of each page in their order, in an empty folder and on ports that are free.

An example is a block fenced as `sh`, or an indented one that starts with `curl` or `millrace`. One that cannot run here
follows a line such as `<!-- not run: it needs a bucket -->`.
"""

import gzip
import os
import re
import signal
import subprocess
import textwrap
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

from node import PATIENCE_SECONDS, PROGRAM, ROOT, free_port

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n+)?(?:^```(\w*)\n((?s:.*?))^```$|^((?:    .*\n)+))", re.MULTILINE)

# What a page takes for granted, if that is not a node with an index called `logs`.
PREMISES = {
    "README.md": "",
    "access.md": "",
    "indexes.md": "millrace run",
    "mappings.md": "millrace run",
    "reliability.md": "start_with_logs; stop_node",
    "sources.md": "",
}

# What would reach beyond the test's own folder and ports.
OUTSIDE = re.compile(
    r"\bsudo\b|0\.0\.0\.0|\[::\]|://(?!localhost:|127\.0\.0\.1:|/)\S|(localhost|127\.0\.0\.1):(?!72\d\d\b)"
)


def examples_in(text):
    for skipped, language, fenced, indented in BLOCK.findall(text):
        if not skipped and (language == "sh" or indented.startswith(("    curl ", "    millrace "))):
            yield fenced or textwrap.dedent(indented)


def run_examples(examples, premise, folder):
    assert not OUTSIDE.search(examples), f"mark the example with [{OUTSIDE.search(examples)[0]}] as not run"
    (folder / "var/log/app").mkdir(parents=True)
    (folder / "var/log/app/2026-03.json.gz").write_bytes(gzip.compress(b'{"level": "error"}\n'))
    ports = defaultdict(free_port)
    script = re.sub(r"(?<=:)72\d\d\b", lambda port: str(ports[port[0]]), examples).replace("/var/", f"{folder}/var/")
    address = f"127.0.0.1:{ports['7280']}"
    variables = os.environ | {"MILLRACE_LISTEN": address, "MILLRACE_ENDPOINT": f"http://{address}"}
    harness = Path(__file__).with_name("examples.sh").read_text()
    command = ["bash", "-c", "\n".join([harness, premise, script, "stop_node"]), "examples", PROGRAM, ROOT]
    with (folder / "output").open("w") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        shell = subprocess.Popen(command, cwd=folder, env=variables, start_new_session=True, **streams)
        try:
            shell.wait(5 * PATIENCE_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    printed = (folder / "output").read_text()
    assert shell.returncode == 0 and '"errors":true' not in printed, printed
    return printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples_in(page.read_text()))], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run(page, tmp_path):
    printed = run_examples("".join(examples_in(page.read_text())), PREMISES.get(page.name, "start_with_logs"), tmp_path)
    if page.name == "README.md":
        assert printed.count("Disk 3 is full") == 2


@pytest.mark.parametrize(
    "wrong", ["curl localhost:7280/absent/_search", "millrace run --colour", "curl localhost:9200"]
)
def test_an_example_that_is_wrong_is_found(wrong, tmp_path):
    with pytest.raises(AssertionError):
        run_examples("".join(examples_in(f"Text\n\n    {wrong}\n    echo next\n")), "start_with_logs", tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-").lower() for text in headings], target


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_setting_is_documented():
    settings = re.findall(r'\b(?:single|list)\("(\w+)"', (ROOT / "src/config/node_config.cpp").read_text())
    page = (ROOT / "docs/configuration.md").read_text()
    assert settings and [name for name in settings if f"`{name}`" not in page] == []
