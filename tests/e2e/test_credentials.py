"""Who is let in: the kinds of credential, their file, and a node that has none."""

import stat

import pytest

from guarded import GuardedNode, encoded
from node import Node, bulk_body, eventually, run_program

PASSWORD = "pässword: with a colon"


@pytest.fixture
def guarded(tmp_path):
    with GuardedNode(tmp_path) as running:
        yield running


def test_a_token_is_taken_in_each_form_that_clients_send(guarded):
    token, pair = guarded.token, encoded("anyone", guarded.token)
    for header in [f"Bearer {token}", f"bearer  {token}", f"ApiKey {token}", f"ApiKey {pair}", f"Basic {pair}"]:
        assert guarded.sending(header).is_admitted(), header


def test_anything_else_gets_a_401_that_says_how_to_sign_in(guarded):
    stored_hash = (guarded.data / "credentials.yaml").read_text().split()[-1]
    wrong = [guarded.token[:-1], guarded.token + "0", stored_hash, "", "%%%", encoded("root", ""), encoded("", "")]
    headers = [f"{scheme} {secret}" for scheme in ["Bearer", "ApiKey", "Basic"] for secret in wrong]
    for header in [None, guarded.token, f"Digest {guarded.token}", *headers]:
        reply = guarded.sending(header).request("GET", "/_search")
        assert (reply.status, reply.json["error"]["type"]) == (401, "security_exception"), header
        assert reply.headers["WWW-Authenticate"].startswith("Basic realm=")


def test_a_page_that_asks_for_a_credential_is_not_covered_by_the_browsers_dialog(guarded):
    reply = guarded.sending(None).request("GET", "/", None, {"User-Agent": "Mozilla/5.0", "Sec-Fetch-Mode": "cors"})
    assert "Basic" not in reply.headers["WWW-Authenticate"]


def test_a_password_works_only_with_its_name_and_by_basic_auth(guarded):
    assert guarded.create_credential("ops", "--scope", "read", password=PASSWORD + "\r\n") == ""
    eventually(guarded.sending(f"Basic {encoded('ops', PASSWORD)}").is_admitted)
    pairs = [("ops", PASSWORD + "x"), ("root", PASSWORD), ("nobody", PASSWORD)]
    for header in [*(f"Basic {encoded(*pair)}" for pair in pairs), f"ApiKey {encoded('ops', PASSWORD)}"]:
        assert guarded.sending(header).request("GET", "/").status == 401


def test_a_large_body_is_taken_with_a_password_that_is_not_yet_checked(tmp_path):
    node = GuardedNode(tmp_path)
    node.create_credential("shipper", "--scope", "write", password=PASSWORD)
    with node:
        node.sending(f"Basic {encoded('shipper', PASSWORD)}").ingest("logs", [{"text": "x" * 100}] * 5000)
        assert node.count("logs") == 5000


def test_no_secret_is_kept_or_logged(guarded):
    guarded.create_credential("ops", "--scope", "read,write", "--index", "a*", "--index", "b", password=PASSWORD)
    eventually(guarded.sending(f"Basic {encoded('ops', PASSWORD)}").is_admitted)
    listing = guarded.credential("list").stdout
    assert listing == "ops\tpassword\tread,write\ta*,b\nroot\ttoken\tadmin\t*\n"
    file = guarded.data / "credentials.yaml"
    assert not file.stat().st_mode & stat.S_IRWXO
    for text in [file.read_text(), guarded.log()]:
        assert guarded.token not in text and PASSWORD not in text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["create", "root", "--scope", "read"], "already"),
        (["create", "a:b", "--scope", "read"], "the name [a:b]"),
        (["create", "a", "--scope", "owner"], "not read, write or admin"),
        (["create", "a", "--scope", "read", "--index=-secret"], "[-secret]"),
        (["create", "a", "--scope", "read", "--index", "a,"], "[] of [a]"),
        (["create", "a", "--scope", "read", "--password"], "at least 8 bytes"),
        (["delete", "a"], "no credential [a]"),
    ],
)
def test_a_wrong_command_changes_nothing(tmp_path, arguments, complaint):
    node = GuardedNode(tmp_path)
    before = (node.data / "credentials.yaml").read_text()
    outcome = node.credential(*arguments, piped="short\n")
    assert outcome.returncode != 0 and complaint in outcome.stderr and not outcome.stdout
    assert (node.data / "credentials.yaml").read_text() == before


def test_a_running_node_follows_the_file_and_never_opens_again(node):
    assert node.request("GET", "/").status == 200
    guarded = GuardedNode(node.data.parent)
    guarded.port = node.port
    eventually(lambda: node.request("GET", "/").status == 401)
    assert guarded.is_admitted()
    assert guarded.credential("delete", "root").returncode == 0
    eventually(lambda: not guarded.is_admitted())
    (node.data / "credentials.yaml").unlink()
    eventually(lambda: "credentials not read" in node.log())
    assert node.request("GET", "/").status == 401


def test_a_broken_file_admits_nobody_until_it_is_mended_and_starts_no_node(guarded):
    file = guarded.data / "credentials.yaml"
    whole = file.read_text()
    file.write_text(whole.replace("scopes", "scope"))
    eventually(lambda: not guarded.is_admitted())
    started = run_program("run", "--credentials", file, "--data-dir", guarded.data / "other", "--listen", "127.0.0.1:0")
    assert started.returncode != 0 and str(file) in started.stderr
    file.write_text(whole)
    eventually(guarded.is_admitted)


def try_to_listen(home, address, *options):
    """The certificate is missing, so whatever the guard does, nothing comes to listen."""
    missing = ["--tls-certificate", home / "missing.pem", "--tls-key", home / "missing.pem"]
    outcome = run_program("run", "--data-dir", home / "data", "--listen", address, *missing, *options)
    assert outcome.returncode != 0
    return outcome.stderr


@pytest.mark.parametrize("address", ["0.0.0.0:7280", "[::]:7280", "192.0.2.1:7280"])
def test_a_node_with_no_credentials_refuses_to_listen_beyond_loopback(tmp_path, address):
    refusal = try_to_listen(tmp_path, address)
    assert "refusing to listen" in refusal and "--insecure" in refusal
    assert "as a certificate" in try_to_listen(tmp_path, address, "--insecure")
    assert "no credentials file" in try_to_listen(tmp_path, address, "--insecure", "--credentials", tmp_path / "slip")
    GuardedNode(tmp_path)
    assert "as a certificate" in try_to_listen(tmp_path, address)


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://pages.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "pages.example:7280"},
        {"Host": "localhost.pages.example"},
        {"Host": "127.0.0.1.pages.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_an_open_node_refuses_requests_from_other_sites(shared_node, headers):
    assert shared_node.request("GET", "/_search", None, headers).status == 403
    assert shared_node.request("POST", "/_bulk", bulk_body("forged", [{}]), headers).status == 403
    assert shared_node.request("HEAD", "/forged").status == 404


def test_an_open_node_answers_to_its_own_names_and_pages(tmp_path):
    with Node(tmp_path, "--allowed-host", "*.Logs.example") as node:
        for host in ["localhost", "LOCALHOST:1", "[::1]:7280", "127.0.0.1", "a.logs.example:443"]:
            assert node.request("GET", "/", None, {"Host": host, "Origin": f"http://{host}"}).status == 200
        assert node.request("GET", "/health/livez", None, {"Host": "logs.example"}).status == 403
        for site in ["same-origin", "none"]:
            assert node.request("GET", "/", None, {"Sec-Fetch-Site": site}).status == 200


def test_an_insecure_node_also_answers_to_a_containers_name(tmp_path):
    with Node(tmp_path, "--insecure") as node:
        statuses = [node.request("GET", "/", None, {"Host": host}).status for host in ["logs:7280", "logs.example"]]
        assert statuses == [200, 403]


def test_a_guarded_node_answers_to_any_name_but_not_to_other_sites(guarded):
    assert guarded.request("GET", "/", None, {"Host": "logs.example"}).status == 200
    assert guarded.request("GET", "/", None, {"Sec-Fetch-Site": "cross-site"}).status == 403
