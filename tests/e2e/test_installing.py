"""The last commit is cloned, built, installed and packed, and the clone is deleted before either result is run."""

import os
import shlex
import shutil
import subprocess

import pytest

import node as nodes
from node import ROOT, Node

BUILD_SECONDS = 3 * 3600  # With an empty compiler cache, on one core.


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=BUILD_SECONDS, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout.strip()


def dpkg(root, *arguments):
    """Works on a system of its own, which has none of the package's dependencies but shares this one's libraries."""
    (root / "etc").mkdir(parents=True, exist_ok=True)
    forces = "--force-script-chrootless,depends,not-root,bad-path"
    as_root = [] if os.geteuid() == 0 else ["fakeroot"]
    run(*as_root, "dpkg", f"--root={root}", f"--log={root}/dpkg.log", forces, *arguments)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    home = tmp_path_factory.mktemp("made")
    clone = home / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    shutil.copy(run("scripts/package", cwd=clone), home / "millrace.deb")
    run("meson", "install", "-C", "build", "--no-rebuild", "--destdir", home / "installed", cwd=clone)
    shutil.rmtree(clone)
    return home


@pytest.fixture
def system(made, tmp_path):
    dpkg(tmp_path / "system", "--install", made / "millrace.deb")
    return tmp_path / "system"


def check_it_works(program, home, monkeypatch, *options):
    monkeypatch.chdir(home)
    monkeypatch.setattr(nodes, "PROGRAM", program)
    with Node(home, *options) as node:
        node.ingest("logs", [{"message": "Disk 3 is full"}, {"message": "All is well"}])
        node.stop()
        node.start()
        assert node.sources("logs", query={"match": {"message": "disk"}}) == [{"message": "Disk 3 is full"}]
        assert node.request("GET", "/openapi.json").json["paths"]


def test_an_installed_build_ingests_and_searches(made, tmp_path, monkeypatch):
    check_it_works(made / "installed/usr/local/bin/millrace", tmp_path, monkeypatch)
    assert (made / "installed/usr/local/share/doc/millrace/docs/configuration.md").is_file()


def test_the_packages_service_command_ingests_and_searches(system, tmp_path, monkeypatch):
    unit = (system / "lib/systemd/system/millrace.service").read_text()
    command = next(line.removeprefix("ExecStart=") for line in unit.splitlines() if line.startswith("ExecStart="))
    program, verb, *options = [f"{system}{word}" if word.startswith("/") else word for word in shlex.split(command)]
    assert verb == "run"
    check_it_works(program, tmp_path, monkeypatch, *options)


def test_the_package_adds_its_user_and_service_and_a_purge_keeps_the_logs(made, system):
    assert "libcaf-core" in run("dpkg-deb", "--field", made / "millrace.deb", "Depends")
    assert "millrace:" in (system / "etc/passwd").read_text()
    link = system / "etc/systemd/system/multi-user.target.wants/millrace.service"
    assert link.is_symlink()
    settings, kept = system / "etc/millrace/node.yaml", system / "var/lib/millrace/indexes"
    kept.mkdir(parents=True)
    settings.write_text("grace: 1h\n")
    dpkg(system, "--install", made / "millrace.deb")
    assert settings.read_text() == "grace: 1h\n"
    dpkg(system, "--purge", "millrace")
    assert kept.is_dir() and not settings.exists() and not link.is_symlink()


def test_systemd_understands_the_unit_and_finds_it_well_confined():
    unit = ROOT / "scripts/debian/lib/systemd/system/millrace.service"
    review = ["systemd-analyze", "security", "--offline=true", "--threshold=20", unit]
    assert subprocess.run(review, capture_output=True, text=True, check=True).stderr == ""
