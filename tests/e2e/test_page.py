"""The web page, in headless Chromium."""

from datetime import datetime, timedelta, timezone

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from browser import Page, run_chromium
from cluster import Cluster
from guarded import GuardedNode, encoded
from node import eventually
from sources import Index, file_source, source_node

MESSAGES = "#hits .message"
START = datetime(2020, 3, 5, tzinfo=timezone.utc)
SCRIPT_LIKE = [
    "<script>document.title = 'run'</script>",
    "<img src=x onerror=\"document.title = 'run'\">",
    "</span></summary><mark>&amp; {{7*7}} ${7} %s",
    '") OR * \\" \\\\ ? /7/ level:(a\tb\n\nevent: error',
    "\ue000tags\ue001 of 7 its own",
]


def order(number):
    """Four lines share each minute, so that paging has ties to break."""
    failed = number % 10 == 0
    return {
        "@timestamp": (START + timedelta(minutes=number // 4)).isoformat(),
        "level": "error" if failed else "info",
        "host": f"web-{number % 3}",
        "message": f"order {number} failed" if failed else f"order {number} shipped",
    }


def messages(numbers):
    return [order(number)["message"] for number in numbers]


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    with run_chromium(tmp_path_factory.mktemp("chromium")) as running:
        running.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kolkata"})
        yield running


@pytest.fixture
def page(driver):
    page = Page(driver)
    yield page
    driver.get("about:blank")
    assert page.complaints() == []


@pytest.fixture(scope="module")
def shop(shared_node):
    shared_node.ingest("orders", map(order, range(240)))
    return shared_node


def test_a_new_user_is_told_how_to_send_logs_and_sees_them_however_old(page, node):
    page.open(node)
    page.find("#welcome", f"curl http://127.0.0.1:{node.port}/logs/_doc")
    node.ingest("logs", [order(0)])
    page.expect("#legend li", ["error"])
    page.expect("#hits .cells > span:not(.text)", ["2020-03-05 05:30:00.000", "error"])
    assert page.state() == {"index": ["logs"], "range": ["all"]}


def test_a_search_is_typed_narrowed_and_kept_in_the_url(page, shop):
    page.open(shop, index="orders")
    page.click("#list-end button", "Load more")
    page.expect(MESSAGES, messages(range(239, 39, -1)))
    page.press("/", "failed", Keys.ENTER)
    page.expect("#hits mark", ["failed"] * 24)
    page.click("#fields .choice", "web-1")
    narrowed = messages(range(220, 0, -30))
    page.expect(MESSAGES, narrowed)
    page.click("#fields .tool", "column host")
    page.driver.refresh()
    page.expect("#hits .column", ["web-1"] * 8)
    page.click("#filters .choice")
    page.expect("#total", ["16 lines"])
    page.driver.back()
    page.expect(MESSAGES, narrowed)
    page.press("/", "(failed", Keys.ENTER)
    page.find(".problem", "this parenthesis is never closed")


def test_the_histogram_narrows_the_range_by_mouse_and_by_keys(page, shop):
    page.open(shop, index="orders", **{"from": "2020-03-05T00:00:00Z", "to": "2020-03-05T01:00:00Z"})
    page.expect("#legend li", ["error", "info"])
    plot = page.find("#plot")
    width = plot.size["width"]
    ActionChains(page.driver).click_and_hold(plot).move_by_offset(width // 2 + 5, 0).release().perform()
    [start] = eventually(lambda: page.state().get("range") and page.state()["from"])
    minute = datetime.fromisoformat(start).minute
    assert 27 <= minute <= 30 and page.state()["to"] == ["2020-03-05T01:00:00.000Z"]
    page.expect("#total", [f"{4 * (60 - minute)} lines"])

    page.driver.back()
    page.expect("#total", ["240 lines"])
    page.press("h", Keys.HOME, Keys.RIGHT)
    ActionChains(page.driver).key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT).perform()
    page.expect("#readout", ["8 lines 2020-03-05 05:31:00 to 05:33:00"])
    page.press(Keys.ENTER)
    page.expect(MESSAGES, messages(range(11, 3, -1)))


def test_a_pattern_leads_to_its_lines_and_a_line_to_its_neighbours(page, shop):
    page.open(shop, index="orders", tab="patterns")
    page.expect(".pattern :is(.number, .choice)", ["216", "90%", "order * shipped", "24", "10%", "order * failed"])
    page.click(".pattern .choice", "failed")
    page.expect(MESSAGES, messages(range(230, -1, -10)))
    page.press("j", "j", "j", "k", Keys.ENTER)
    page.click("button", "Surrounding lines")
    page.expect("#neighbours .message", messages(range(195, 240)))
    Select(page.find("#same-field")).select_by_visible_text('Only host: "web-1"')
    page.expect("#neighbours .message", messages(range(145, 240, 3)))
    page.click("#earlier")
    page.expect("#neighbours .message", messages(range(70, 240, 3)))


def test_script_like_lines_stay_text_and_filter_to_themselves(page, shared_node):
    lines = [
        {"message": text, SCRIPT_LIKE[1]: text, "__proto__": 2**64 - 1 - n} for n, text in enumerate(SCRIPT_LIKE)
    ]
    shared_node.ingest("odd", [{"message": "plain"}])
    page.open(shared_node, index="odd*", live="on")
    page.find("#live-status", "Following")
    shared_node.ingest("odd", [*lines, {"text": "\x1b[31m\u202e"}])
    page.expect(MESSAGES, ["", *SCRIPT_LIKE[::-1], "plain"])
    assert page.texts("#hits .extra")[0] == "text=␛[31m\\u202e"

    def check_filter_and_remove_it():
        page.expect("#total", ["1 line"])
        assert page.texts("main :is(script, img), mark mark") == []
        page.click("#filters .tool")
        page.expect("#total", ["7 lines"])

    page.press("l")
    for line in lines:
        for field, value in line.items():
            page.click("#hits .message", line["message"])
            page.find("#hits .value", str(value))
            page.run("arguments[0].querySelector('.tool').click()", page.find("#hits tr", field + "+"))
            page.expect(MESSAGES, [line["message"]])
            check_filter_and_remove_it()
    for place in range(len(lines) + 1):
        page.click(".tab", "Patterns")
        page.click(f".pattern:nth-child({place + 1}) .choice")
        check_filter_and_remove_it()
    assert page.driver.title == "odd* · Millrace"


def test_a_value_of_any_type_filters_and_lines_with_odd_times_are_listed(page, shared_node):
    values = {"flag": True, "ratio": -0.1, "day": "2020-03-05T01:02:03.000004Z", "empty": "", "list": [{"a b": 1}]}
    times = [{"@timestamp": time} for time in ["1971-01-01", "2200-01-01", "soon"]]
    shared_node.ingest("kinds", [values, *times, *[{}] * 150])
    page.open(shared_node, index="kinds", range="5m")
    page.expect("#total", ["1 line"])
    for order in ["desc", "asc"]:
        page.open(shared_node, index="kinds", range="all", order=order)
        page.click("#list-end button", "Load more")
        eventually(lambda: len(page.texts("#hits .row")) == 154)
    for place, name in enumerate(["flag", "ratio", "day", "empty", "list.a b"], 1):
        page.click("#fields summary", name)
        page.click(f".field[data-name='{name}'] .choice")
        eventually(lambda: len(page.state().get("filter", [])) == place and page.find("#total"))
        assert page.texts("#total, .problem") == ["1 line"]


def test_a_mapping_names_the_time_field_and_its_format(page, shared_node):
    fields = [
        {"name": "at", "type": "datetime", "input_formats": ["unix_timestamp"], "fast": True},
        {"name": "level", "type": "text", "tokenizer": "raw", "fast": True},
        {"name": "body", "type": "text"},
    ]
    mapping = {"field_mappings": fields, "timestamp_field": "at"}
    shared_node.post("/api/v1/indexes", {"version": "0.9", "index_id": "mapped", "doc_mapping": mapping})
    line = {"at": int(START.timestamp()), "timestamp": "1999-01-01", "level": "WARN", "body": "Disk 3 is full"}
    shared_node.ingest("mapped", [line, line | {"body": "Disk 3 is full again"}])
    page.open(shared_node, index="mapped", tab="patterns", live="on")
    page.click(".pattern .choice", "again")
    page.find("#live-status", "Following")
    shared_node.ingest("mapped", [line | {"body": "Disk 4 is full again", "at": line["at"] + 1}])
    page.expect("#hits .warning .time", ["2020-03-05 05:30:01.000", "2020-03-05 05:30:00.000"])


def test_the_live_tail_waits_for_its_reader_and_tells_what_it_leaves_out(page, node, monkeypatch):
    node.ingest("logs", [order(0)])
    page.open(node, q="failed")
    page.expect(MESSAGES, messages([0]))
    page.press("l")
    page.find("#live-status", "Following")
    node.ingest("logs", map(order, range(1, 21)))
    page.expect(MESSAGES, messages([20, 10, 0]))
    page.press("j", Keys.ENTER)
    node.ingest("logs", map(order, range(30, 6030, 10)))
    page.find("#live-status", "600 new lines")
    assert page.texts(MESSAGES) == messages([20, 10, 0])
    page.press(Keys.ENTER)
    page.expect(MESSAGES, messages(range(6020, 1020, -10)))
    page.find(".notice", "100 lines came too fast")

    node.stop()
    page.find("#live-status", "Reconnecting")
    monkeypatch.setattr("node.free_port", lambda: node.port)
    node.start()
    page.find("#live-status", "Following")
    node.ingest("logs", [order(7000)])
    page.find("#hits > :has(+ .notice)", "order 7000")
    page.find(".notice", "lines may be missing")
    node.request("DELETE", "/logs")
    page.find(".problem", "no such index [logs]")


def test_every_kind_of_credential_signs_in(page, tmp_path):
    with GuardedNode(tmp_path) as node:
        node.create_credential("ann", "--scope", "read", "--index", "app", password="pässword: 1")
        token = node.caller("read", "app").token
        node.ingest("app", [order(0)])
        node.ingest("payroll", [{}])
        page.open(node, live="on")
        page.find("#sign-in")
        page.press("wröng", Keys.ENTER)
        page.find("#sign-in .problem", "does not accept")
        for count, (name, secret) in enumerate([("", token), ("", encoded("id", token)), ("ann", "pässword: 1")], 1):
            page.find("[name=username]").send_keys(name, Keys.TAB, secret, Keys.ENTER)
            page.find("#live-status", "Following")
            node.ingest("app", [order(count)])
            page.expect(MESSAGES, messages(range(count, -1, -1)))
            assert page.texts("#index") == ["app"] and secret not in page.driver.current_url
            page.click("#sign-out")


def test_the_cluster_view_shows_lag_and_a_failing_source(page, tmp_path):
    file = tmp_path / "<b>gone"
    file.touch()
    with source_node(tmp_path / "node", publish_interval="1h") as node:
        node.ingest("logs", [{}] * 7)
        page.open(node, view="cluster")
        page.expect("#sources td:nth-child(-n+5)", ["logs", "_push", "HTTP", "running", "7"])
        Index(node).call("POST", body=file_source("archive", file, enabled=False))
        file.unlink()
        Index(node).call("PUT", "/archive/toggle", {"enable": True})
        page.find("#tree .last-error", "<b>gone")
        page.find("#events .error", "logs/archive/source failed")


def test_a_node_shows_its_peers_and_their_lines(page, tmp_path):
    with Cluster(tmp_path, names="ab") as (near, far):
        far.ingest("logs", [order(0)])
        page.open(near, live="on")
        far.post("/logs/_flush")
        page.expect(MESSAGES, messages([0]))
        far.ingest("logs", [order(1)])
        page.expect(MESSAGES, messages([1, 0]))
        page.click(".tab", "Cluster")
        page.expect(".node h3 > *", ["a", "this node", "ready", "b", "ready"])
        far.kill()
        eventually(lambda: page.texts(".node .good") == ["ready"])


def test_the_files_are_cached_and_allow_nothing_but_themselves(shared_node):
    reply = shared_node.request("GET", "/ui")
    policy = dict(rule.split(" ", 1) for rule in reply.headers["Content-Security-Policy"].split("; "))
    assert set(policy.values()) == {"'none'", "'self'", "'script'"} and policy["default-src"] == "'none'"
    assert shared_node.request("GET", "/ui", headers={"If-None-Match": reply.headers["ETag"]}).status == 304
    assert shared_node.request("GET", "/ui/?q=a").headers["Location"] == "../ui?q=a"
    assert shared_node.request("GET", "/ui/files/..%2Fmeson.build").status == 404
    shared_node.ingest("ui", [{}])
    assert shared_node.request("GET", "/ui/_count").json["count"] == 1
