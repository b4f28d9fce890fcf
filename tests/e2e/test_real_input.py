"""Input that nobody generated goes in with no mapping, and the answers are jq's and grep's."""

import gzip
import json
import re
import subprocess
from collections import Counter
from email.utils import parsedate_to_datetime
from itertools import islice
from pathlib import Path

import pytest

from node import ROOT

GITHUB_EVENTS = ROOT.parent / "shared/conformance/quickwit/es_compatibility/gharchive-bulk.json.gz"
CHANGELOG_ENTRY = re.compile(
    r"^(?P<package>\S+) \((?P<version>\S+)\) [^\n;]+; urgency=(?P<urgency>\w+)[^\n]*\n"
    r"(?P<message>(?:[ \t][^\n]*\n|\n)*?)"
    r" -- (?P<author>[^\n<]+) <[^\n>]+>  (?P<date>\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:[0-5]\d [-+]\d{4})$",
    re.MULTILINE,
)
WORD_CHARACTER = r"[\p{L}\p{M}\p{N}]"


class Input:
    """JSON lines, both in an index and at hand for the tools."""

    def __init__(self, node, index, lines):
        self.node, self.index, self.lines = node, index, list(lines)
        if not self.lines:
            pytest.skip(f"this machine has no {index}")
        half = len(self.lines) // 2
        node.ingest(index, self.lines[:half])
        node.post(f"/{index}/_flush")
        node.ingest(index, self.lines[half:])

    def jq(self, program):
        command = ["jq", "--compact-output", program]
        output = subprocess.run(
            command, input="\n".join(self.lines).encode(), stdout=subprocess.PIPE, check=True
        ).stdout
        return [json.loads(line) for line in output.splitlines()]

    def check_count(self, query, condition):
        assert self.node.count(self.index, query) == len(self.jq(f"select({condition}) | 1")), query

    def check_terms(self, field):
        assert self.node.term_counts(self.index, field) == Counter(self.jq(f".{field} // empty")), field

    def check_phrases(self, field, program, phrases):
        """`program` gives the field's texts; a bell keeps a phrase from running from one into the next."""
        text = "".join("\a".join(texts).replace("\n", " ") + "\n" for texts in self.jq(f"[{program}]"))
        gap = r"[^\p{L}\p{M}\p{N}\a]+"
        counts = []
        for phrase in phrases:
            pattern = f"(?<!{WORD_CHARACTER}){gap.join(phrase.split())}(?!{WORD_CHARACTER})"
            command = ["grep", "--text", "--count", "--ignore-case", "--perl-regexp", pattern]
            grep = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, env={"LC_ALL": "C.UTF-8"})
            counts.append(int(grep.stdout))
            assert self.node.count(self.index, {"match_phrase": {field: phrase}}) == counts[-1], phrase
        assert any(counts)

    def check_sources(self):
        """Compares the first documents, with the order of keys and the spelling of numbers."""
        exactly = {"object_pairs_hook": tuple, "parse_int": str, "parse_float": str}
        reply = self.node.request("POST", f"/{self.index}/_search", {"size": 5000})
        hits = dict(dict(json.loads(reply.body, **exactly))["hits"])["hits"]
        assert [dict(hit)["_source"] for hit in hits] == [json.loads(line, **exactly) for line in self.lines[:5000]]


def package_log_lines():
    for log in Path("/var/log").glob("dpkg.log"):
        for line in log.read_text().splitlines():
            day, time, action, *details = line.split()
            yield json.dumps({"timestamp": f"{day} {time}", "action": action, "details": details, "message": line})


def changelog_lines():
    for path in sorted(Path("/usr/share/doc").glob("*/changelog.Debian.gz")):
        text = gzip.decompress(path.read_bytes()).decode(errors="replace") if path.exists() else ""
        for entry in islice(CHANGELOG_ENTRY.finditer(text), 100):
            date = parsedate_to_datetime(entry["date"].replace("-0000", "+0000"))
            extra = {"@timestamp": date.isoformat(), "epoch": int(date.timestamp())}
            yield json.dumps(entry.groupdict() | extra, ensure_ascii=False)


def test_answers_about_the_package_log_match_the_tools(node):
    log = Input(node, "package-log", islice(package_log_lines(), 50_000))
    log.check_sources()
    log.check_terms("action")
    log.check_count({"term": {"details": "installed"}}, 'any(.details[]; . == "installed")')
    log.check_count({"prefix": {"details": "lib"}}, 'any(.details[]; startswith("lib"))')
    log.check_count({"wildcard": {"details": "*deb12u*"}}, 'any(.details[]; contains("deb12u"))')
    log.check_phrases("message", ".message", ["install", "half configured", "amd64", "libc bin", "1 deb12u1", "2"])


def test_answers_about_debian_changelogs_match_the_tools(node):
    changes = Input(node, "changelogs", islice(changelog_lines(), 25_000))
    changes.check_sources()
    for field in ["package", "urgency", "author", "version"]:
        changes.check_terms(field)
    changes.check_count({"range": {"@timestamp": {"gte": "2021-01-01T00:00:00Z"}}}, ".epoch >= 1609459200")
    changes.check_count({"wildcard": {"version": "*+dfsg*"}}, '.version | contains("+dfsg")')
    phrases = ["overflow", "new upstream release", "CVE 2022", "closes", "x86 64", "debian rules", "4 6 2", "Ondřej"]
    changes.check_phrases("message", ".message", phrases)
    newest = node.sources("changelogs", size=100, sort=[{"@timestamp": "desc"}])
    assert [entry["epoch"] for entry in newest] == sorted(changes.jq(".epoch"), reverse=True)[:100]


@pytest.mark.skipif(not GITHUB_EVENTS.exists(), reason=f"needs {GITHUB_EVENTS.name} beside the checkout")
def test_answers_about_github_events_match_the_tools(node):
    events = Input(node, "events", map(bytes.decode, gzip.decompress(GITHUB_EVENTS.read_bytes()).splitlines()[1::2]))
    events.check_sources()
    for field in ["type", "actor.login", "actor.id", "repo.name", "payload.action", "payload.size"]:
        events.check_terms(field)
    events.check_count({"range": {"actor.id": {"gt": 5_000_000}}}, ".actor.id > 5000000")
    events.check_count({"term": {"payload.commits.distinct": True}}, "any(.payload.commits[]?; .distinct)")
    events.check_count({"prefix": {"payload.ref": "refs/heads/"}}, '.payload.ref // "" | startswith("refs/heads/")')
    events.check_phrases("payload.commits.message", ".payload.commits[]?.message", ["fix", "merge branch", "readme md"])
    assert node.aggregate("events", {"stats": {"field": "repo.id"}})["sum"] == sum(events.jq(".repo.id"))
