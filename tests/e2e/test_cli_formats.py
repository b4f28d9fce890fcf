"""What `millrace ingest` makes of files. `--dry-run` prints the very documents that it would send."""

import gzip
import json
import os
import random
import subprocess
from datetime import datetime, timezone

import pytest

from commands import Commands

DOCUMENTS = [
    {"@timestamp": "2026-03-15T12:00:00Z", "level": "info", "ms": 12, "message": 'Café "{ouvert}", [ok]\\'},
    {"@timestamp": "2026-03-15T12:00:01.250Z", "level": "error", "ms": -1.5, "message": "two\nlines"},
    {"@timestamp": "2026-03-16T00:00:00Z", "level": "warn", "ms": 0, "message": "last"},
]
JSON_LINES = "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in DOCUMENTS)
CSV = (
    "@timestamp,level,ms,message\n"
    '2026-03-15T12:00:00Z,info,12,"Café ""{ouvert}"", [ok]\\"\n'
    '2026-03-15T12:00:01.250Z,error,-1.5,"two\nlines"\n'
    "2026-03-16T00:00:00Z,warn,0,last\n"
)
LAYOUTS = {
    "lines.jsonl": JSON_LINES,
    "array.json": json.dumps(DOCUMENTS) + "\n",
    "pretty array.json": json.dumps(DOCUMENTS, indent=2) + "\n",
    "pretty.json": "".join(json.dumps(document, indent=4) + "\n" for document in DOCUMENTS),
    "run together.json": "".join(json.dumps(document) for document in DOCUMENTS) + "\n",
    "mixed.json": f"{json.dumps(DOCUMENTS[0])}\n{json.dumps(DOCUMENTS[1], indent=1)}\n{json.dumps(DOCUMENTS[2:])}\n",
    "table.csv": CSV,
}


def zstd(content):
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


SAVINGS = {
    "clean": lambda content: content,
    "byte-order mark": lambda content: b"\xef\xbb\xbf" + content,
    "CRLF": lambda content: content.replace(b"\n", b"\r\n"),
    "CR": lambda content: content.replace(b"\n", b"\r"),
    "blank lines": lambda content: b"\n\n" + content.replace(b"}\n", b"}\n \n").replace(b"\n2026", b"\n\n2026") + b"\n",
    "no final newline": lambda content: content[:-1],
    "gzip members": lambda content: b"".join(gzip.compress(content[at : at + 50]) for at in range(0, len(content), 50)),
    "zstd frames": lambda content: zstd(content[:70]) + zstd(content[70:]),
}


@pytest.fixture
def read(tmp_path):
    def run(content, *options, name="input", code=0):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Commands("http://127.0.0.1:1", tmp_path).run("ingest", "logs", name, "--dry-run", *options, code=code)

    return run


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_documents_however_it_is_saved_or_piped(read, name, saving):
    content = SAVINGS[saving](LAYOUTS[name].encode())
    named = read(content, name=name)
    piped = Commands("http://127.0.0.1:1").run("ingest", "logs", "--dry-run", piped=content)
    assert (named.lines, named.errors) == (piped.lines, piped.errors) == (DOCUMENTS, "")


@pytest.mark.parametrize("layout", ["lines", "array", "pretty", "csv"])
def test_records_may_lie_across_the_blocks_that_are_read(read, layout):
    chance = random.Random(1)
    texts = ["x" + "".join(chance.choices('ab"\\{}[],\n é', k=chance.randrange(300))) + "x" for _ in range(8000)]
    documents = [{"n": n, "text": text} for n, text in enumerate([*texts, "x" * 700_000])]
    content = {
        "lines": lambda: "\n".join(map(json.dumps, documents)),
        "array": lambda: json.dumps(documents),
        "pretty": lambda: "".join(json.dumps(document, indent=2) for document in documents),
        "csv": lambda: "n,text\n" + "".join('%d,"%s"\n' % (d["n"], d["text"].replace('"', '""')) for d in documents),
    }[layout]()
    assert read(content, "--format", "csv" if layout == "csv" else "json").lines == documents


@pytest.mark.parametrize("content", ["", "\n", "[]", "\ufeff"])
@pytest.mark.parametrize("name", ["input", "input.json", "input.csv"])
def test_an_empty_file_has_no_documents(read, content, name):
    outcome = read(content, name=name)
    assert (outcome.out, outcome.errors) == ("", "")


@pytest.mark.parametrize("broken", ['{"a": "cut', '{"a":', '{"a": 1,', '{"a": [1', '{"a": 1]', "{oops}", "text", "7"])
@pytest.mark.parametrize("line", [1, 2, 4])
def test_a_broken_json_line_is_rejected_alone(read, broken, line):
    lines = JSON_LINES.splitlines()
    lines.insert(line - 1, broken)
    outcome = read("\n".join(lines), code=3)
    assert outcome.lines == DOCUMENTS
    assert outcome.errors.startswith(f"input:{line}: the ") and outcome.errors.count("\n") == 1


def test_a_broken_element_or_pretty_object_is_rejected_alone(read):
    outcome = read(
        '[\n {\n  "n": 1\n },\n {\n  "n": "cut,\n  "in": {\n  }\n },\n {"n": 3},\n null, {"n": 4}\n]', code=3
    )
    assert outcome.lines == [{"n": 1}, {"n": 3}, {"n": 4}]
    first, second = outcome.errors.splitlines()
    assert first.startswith("input:5: the document is not valid JSON") and first.endswith("skipped up to line 9")
    assert second == "input:11: the document is not a JSON object"
    assert "never closed" in read('[{"n": 1},\n{"n": 2},\n', code=3).errors


@pytest.mark.parametrize(
    ("name", "before", "after"), [("a.json", "{}\n{}", "{}"), ("a.log", "a\nb", "c"), ("a.csv", "n\n1", "2\n3")]
)
def test_an_overlong_line_is_rejected_alone(read, name, before, after):
    outcome = read("\n".join([before, json.dumps({"n": "x" * (17 << 20)}), after]), "--keep-times", name=name, code=3)
    assert len(outcome.lines) == 3
    assert outcome.errors == f"{name}:3: the record is longer than the limit of 16777216 bytes\n"


@pytest.mark.parametrize("name", ["lines.jsonl", "table.csv"])
def test_another_encoding_is_named_as_the_cause_and_read_when_it_is_given(read, name):
    latin, wide = LAYOUTS[name].encode("cp1252"), LAYOUTS[name].encode("utf-16")
    outcome = read(latin, name=name, code=3)
    assert outcome.lines == DOCUMENTS[1:] and "not valid UTF-8" in outcome.errors and "--encoding" in outcome.errors
    assert "UTF-16" in read(wide, name=name, code=1).errors
    assert "--encoding utf-16le" in read(wide[2:], name=name, code=1).errors
    assert read(latin, "--encoding", "windows-1252", name=name).lines == DOCUMENTS
    assert read(gzip.compress(wide), "--encoding", "utf-16", name=name).lines == DOCUMENTS
    assert "0xE9 is not valid here in ascii" in read(latin, "--encoding", "ascii", name=name, code=1).errors
    assert "not known" in read(latin, "--encoding", "runes", code=2).errors


def test_what_is_not_text_is_refused_by_name(read):
    assert "a zip archive" in read(b"PK\x03\x04rest", code=1).errors
    assert "a tar archive" in read(gzip.compress(b"name".ljust(257, b"\0") + b"ustar".ljust(999, b"\0")), code=1).errors
    assert "does not look like text" in read(b"\x7fELF" + random.Random(1).randbytes(5000), code=1).errors


def test_a_gzip_file_that_is_cut_short_gives_its_whole_lines_and_fails(read):
    outcome = read(gzip.compress(JSON_LINES.encode()) + gzip.compress(b'{"n": 1234567}\n')[:18], code=1)
    assert outcome.lines == DOCUMENTS
    assert outcome.errors.startswith("input:4: the gzip data cannot be unpacked")


@pytest.mark.parametrize(
    "content",
    [
        "a;b c\n1;x, y\n",
        "a\tb c\n1\tx, y\n",
        "sep=|\na|b c\n1|x, y\n",
        ' a , "b c"\n "1", "x, y" \n',
        'a,b c,\n1,"x, y",\n,,\n',
        'Report\nMade by:,me\n\na,b c,d,e,f\n1,"x, y",,,\n',
        'Report,\n,\na,b c\n1,"x, y"\n',
        'a,b c\n1,"x, y"\n\ufeffa,b c\n',
    ],
)
def test_csv_may_have_any_usual_separator_a_title_and_empty_cells(read, content):
    assert read(content, name="a.csv").lines == [{"a": 1, "b c": "x, y"}]


def test_a_cell_is_a_number_only_if_nothing_of_it_is_lost(read):
    cells = ["007", "12e45678", "1.5E+3", "12345678901234567890123", "1.10", "TRUE", "=1+1", "1.2.3"]
    outcome = read("\n".join(["it", *cells]), name="a.csv")
    values = ['"007"', '"12e45678"', "1.5E+3", "12345678901234567890123", "1.10", "true", '"=1+1"', '"1.2.3"']
    assert outcome.out.splitlines() == [f'{{"it":{value}}}' for value in values]


def test_columns_with_no_name_or_the_same_name_are_kept(read):
    assert read(",a,a\n0,1,2\n", name="a.csv").lines == [{"column_1": 0, "a": 1, "a_3": 2}]


def test_bad_rows_are_rejected_alone(read):
    outcome = read('a,b\n1,2\n3\n4,5,6\n"7,8\n9,"0"\n10,11\n12,"open', name="a.csv", code=3)
    assert outcome.lines == [{"a": 1, "b": 2}, {"a": 9, "b": 0}, {"a": 10, "b": 11}]
    assert [line.split(":")[1] for line in outcome.errors.splitlines()] == ["3", "4", "5", "8"]


def test_csv_with_no_header_needs_its_columns_named(read):
    content = "2026-03-15 12:00:00,disk full\n"
    assert "--columns" in read(content, name="a.csv", code=1).errors
    assert read(content, "--columns", "timestamp,text").lines == [{"timestamp": content[:19], "text": "disk full"}]


def test_grouped_digits_are_a_number_only_if_that_is_certain_and_a_mixed_column_is_noted(read):
    outcome = read('n\n"1,234.5"\n"1,234"\nn/a\n', name="a.csv")
    assert outcome.lines == [{"n": 1234.5}, {"n": "1,234"}, {"n": "n/a"}]
    assert outcome.errors == "a.csv:3: note: with [1,234], the column [n] has both numbers and text\n"
    assert read("a;b\n1\xa0234,5;192.168.100.200\n", "--decimal-comma").lines == [{"a": 1234.5, "b": "192.168.100.200"}]


def test_a_decimal_comma_is_not_guessed(read):
    content = "a;b\n1.234,5;x\n2,25;y\n"
    unsure = read(content, name="a.csv")
    assert unsure.lines[0]["a"] == "1.234,5" and unsure.errors.startswith("a.csv:2: note: [1.234,5]")
    assert [row["a"] for row in read(content, "--decimal-comma", name="a.csv").lines] == [1234.5, 2.25]


SPELLINGS = [
    "2026/03/15 14:05:00",
    "2026.3.15 14:05",
    "15/03/2026 14:05:00",
    "3/15/2026 2:05:00 PM",
    "15.03.2026, 14:05",
    "15 March 2026 14:05:00",
    "15-Mar-26 14:05:00",
    "March 15, 2026 2:05pm",
    "15/Mar/2026:16:05:00 +0200",
    "Sun, 15 Mar 2026 14:05:00 GMT",
    "Sun Mar 15 14:05:00 2026",
    "Sun Mar 15 15:05:00 CET 2026",
    "2026-03-15 08:35:00.000 -05:30",
    "2026-03-15 15:05:00 +0100 CET",
    "3/15/2026, 2:05:00\u202fPM",
    "2026-03-15t14:05:00z",
    "20260315T140500Z",
]


def test_the_usual_spellings_of_a_time_are_read_in_every_format(read):
    time = "2026-03-15T14:05:00Z"
    for spelling in SPELLINGS:
        assert read(json.dumps({"a": 1, "timestamp": spelling})).lines == [{"a": 1, "timestamp": time}]
        assert read(f'When,a\n"{spelling}",1', "--time-field", "When", name="a.csv").lines[0]["@timestamp"] == time
        assert read(f"[{spelling}] INFO 5 up").lines == [{"@timestamp": time, "message": f"[{spelling}] INFO 5 up"}]


def test_a_date_that_reads_two_ways_is_not_guessed(read):
    content = "timestamp,n\n03/04/2026 10:00,1\n"
    errors = read(content, name="a.csv", code=1).errors
    assert errors.startswith("a.csv:2: the date [03/04/2026 10:00]") and "--date-order" in errors
    assert read(content, "--date-order", "mdy", name="a.csv").lines[0]["timestamp"] == "2026-03-04T10:00:00Z"
    shown = read("timestamp,n\n25/03/2026,0\n03/04/2026,1\n", name="a.csv")
    assert shown.lines[1]["timestamp"] == "2026-04-03T00:00:00Z"
    assert read("17/06/09 20:10:40 up", "--date-order", "ymd").lines[0]["@timestamp"] == "2017-06-09T20:10:40Z"


def test_a_time_zone_is_for_times_that_state_none(read):
    times = ["2026-07-01 12:00:00", "2026-01-01T12:00:00", "2026-07-01T12:00:00-01:00"]
    outcome = read("\n".join(json.dumps({"@timestamp": time}) for time in times), "--time-zone", "Europe/Paris")
    assert [one["@timestamp"] for one in outcome.lines] == ["2026-07-01T10:00:00Z", "2026-01-01T11:00:00Z", times[2]]


def test_json_gets_a_time_from_another_field_only_when_asked(read):
    content = '{"time": 1773583500250, "at": {"s": "1773583500"}}'
    unasked = read(content)
    assert unasked.out == content + "\n" and "--time-field time" in unasked.errors
    assert read(content, "--time-field", "time").out == '{"@timestamp":"2026-03-15T14:05:00.250Z",' + content[1:] + "\n"
    assert read(content, "--time-field", "at.s").lines[0]["@timestamp"] == "2026-03-15T14:05:00Z"


def test_a_time_that_cannot_be_read_is_kept_with_one_note(read):
    outcome = read('{"timestamp": "noon"}\n{"timestamp": "2026-02-30 10:00:00"}\n')
    assert outcome.lines == [{"timestamp": "noon"}, {"timestamp": "2026-02-30 10:00:00"}]
    assert outcome.errors.startswith("input:1: note: [noon]") and outcome.errors.count("\n") == 1
    assert read('{"timestamp": "15/03/2026"}', "--keep-times").lines == [{"timestamp": "15/03/2026"}]


def test_csv_gets_its_time_from_a_usual_column_or_from_two(read):
    time = "2026-03-15T14:05:00Z"
    assert read("Event Time,n\n1773583500,1\n").lines == [{"@timestamp": time, "Event Time": 1773583500, "n": 1}]
    assert read("Date,Time\n2026-03-15,14:05\n").lines == [{"@timestamp": time, "Date": "2026-03-15", "Time": "14:05"}]


def test_each_line_of_text_has_its_own_time_or_the_last_one(read):
    lines = {
        '192.0.2.1 - ann [15/Mar/2026:14:05:00 +0000] "GET / HTTP/1.1" 200': "2026-03-15T14:05:00Z",
        "2026-03-15 14:05:01,123 ERROR a, b\tc \x1b[31m": "2026-03-15T14:05:01.123Z",
        "\tat Main.run(Main.java:12)": "2026-03-15T14:05:01.123Z",
        "this lease will only end at 2030-01-01 00:00:00": "2026-03-15T14:05:01.123Z",
        'level=info ts="2026-03-15T14:05:02.000000007Z" up': "2026-03-15T14:05:02.000000007Z",
        "<34>1 2026-03-15T15:05:03+01:00 host": "2026-03-15T14:05:03Z",
        "\x1b[2m2026-03-15\xa014:05:09\x1b[0m \x1b[32mINFO": "2026-03-15T14:05:09Z",
        "2026-03-15 14:05:04 -12 degrees": "2026-03-15T14:05:04Z",
    }
    assert read("\r\n\n".join(lines)).lines == [{"@timestamp": time, "message": line} for line, time in lines.items()]


def test_text_with_no_times_gets_that_of_reading(read):
    before = datetime.now(timezone.utc).strftime("%FT%T")
    outcome = read("hello, world\ngoodbye, moon\n")
    first, second = outcome.lines
    assert outcome.errors == "input:1: note: the line does not start with a time, so it gets the present one\n"
    assert (first["message"], second["message"]) == ("hello, world", "goodbye, moon")
    assert before <= first["@timestamp"][:19] <= datetime.now(timezone.utc).isoformat()


def test_a_time_with_no_year_is_the_last_such_before_the_file_was_written(tmp_path):
    (tmp_path / "syslog").write_text("Dec 31 23:59:59 host a: b\nJan  1 00:00:01 host a: c\n")
    os.utime(tmp_path / "syslog", (0, datetime(2020, 1, 2, tzinfo=timezone.utc).timestamp()))
    lines = Commands("http://127.0.0.1:1").run("ingest", "logs", tmp_path / "syslog", "--dry-run").lines
    assert [line["@timestamp"] for line in lines] == ["2019-12-31T23:59:59Z", "2020-01-01T00:00:01Z"]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_damaged_file_never_crashes_the_reader(tmp_path, name):
    chance = random.Random(name)
    for number in range(200):
        content = bytearray(LAYOUTS[name].encode())
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(content))
            content[at : at + chance.randrange(4)] = bytes(
                chance.choices(b'{}[]",:\\\n\r /0\xff', k=chance.randrange(3))
            )
        (tmp_path / f"{number} {name}").write_bytes(content)
    with Commands("http://127.0.0.1:1").start("ingest", "logs", "--dry-run", *tmp_path.iterdir()) as process:
        out, _ = process.communicate(timeout=60)
    assert process.returncode in (1, 3)
    assert sum(isinstance(json.loads(line), dict) for line in out.split(b"\n")[:-1]) > 200
