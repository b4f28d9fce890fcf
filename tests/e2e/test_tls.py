import http.client
import shutil
import ssl
import subprocess
from contextlib import closing

import pytest

from guarded import GuardedNode
from node import PATIENCE_SECONDS, Node, bulk_body, run_program


def make_certificate(folder):
    folder.mkdir()
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    files = "-addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem"
    subprocess.run([*request.split(), *files.split()], cwd=folder, check=True, capture_output=True)
    return folder


class SecureNode(GuardedNode):
    def __init__(self, home):
        self.files = make_certificate(home / "tls")
        self.trust = ssl.create_default_context(cafile=self.files / "cert.pem")
        super().__init__(home, "--tls-certificate", self.files / "cert.pem", "--tls-key", self.files / "key.pem")

    def connect(self):
        return closing(
            http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS, context=self.trust)
        )


@pytest.fixture
def secure(tmp_path):
    with SecureNode(tmp_path) as running:
        yield running


def test_large_requests_and_replies_pass_through_tls(secure):
    documents = [{"n": n, "text": f"{n:x} " * 300} for n in range(4000)]
    secure.ingest("logs", documents)
    assert secure.sources("logs", size=len(documents), sort=["n"]) == documents
    secure.stop()


def test_one_session_serves_many_requests(secure):
    with secure.connect() as connection:
        connection.connect()
        session = connection.sock
        for authorization, status in [(secure.authorization, 200), ("", 401)] * 3:
            connection.request("GET", "/", headers={"Authorization": authorization})
            response = connection.getresponse()
            assert response.read() and response.status == status
        assert connection.sock is session


def test_a_refusal_reaches_a_client_that_is_still_sending(secure):
    assert secure.sending(None).request("POST", "/_bulk", bulk_body("logs", [{"text": "x" * 20_000_000}])).status == 401


def test_a_client_that_speaks_plain_http_is_told_so(secure):
    with Node.connect(secure) as connection:
        connection.request("GET", "/")
        response = connection.getresponse()
        assert response.status == 400 and b"https://" in response.read()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_versions_before_1_2_are_refused(secure):
    secure.trust.maximum_version = ssl.TLSVersion.TLSv1_2
    assert secure.is_admitted()
    secure.trust.set_ciphers("ALL:@SECLEVEL=0")
    secure.trust.minimum_version = secure.trust.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        secure.is_admitted()


def test_a_renewed_certificate_is_used_once_its_key_is_there_too(secure, tmp_path):
    renewed = make_certificate(tmp_path / "renewed")
    shutil.copy(renewed / "cert.pem", secure.files)
    assert secure.is_admitted()
    shutil.copy(renewed / "key.pem", secure.files)
    secure.trust = ssl.create_default_context(cafile=renewed / "cert.pem")
    assert secure.is_admitted()


def test_files_that_do_not_fit_are_named_and_start_no_node(tmp_path):
    one, other = make_certificate(tmp_path / "one"), make_certificate(tmp_path / "other")
    for options, complaint in [
        (["--tls-certificate", one / "cert.pem"], "needs both"),
        (["--tls-certificate", one / "key.pem", "--tls-key", one / "key.pem"], "key.pem as a certificate"),
        (["--tls-certificate", one / "cert.pem", "--tls-key", other / "key.pem"], "other/key.pem as the key"),
    ]:
        outcome = run_program("run", "--data-dir", tmp_path / "data", "--listen", "127.0.0.1:0", *options)
        assert outcome.returncode != 0 and complaint in outcome.stderr
