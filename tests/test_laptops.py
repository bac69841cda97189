"""What differs on users' machines: code pages, open files, network drives, missing builds."""

import errno
import os
import subprocess
import sys

import pytest

import arena
from arena.core import compiler
from arena.core.errors import ArenaError
from arena.results.manifest import Manifest
from arena.results.store import Store


def piped(folder, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode("utf-8")


def played(out, repetitions=1):
    return arena.study("chicken", "hedge", rounds=5, repetitions=repetitions, workers=1, out=out)


def test_a_pipe_gets_utf8_whatever_the_code_page(tmp_path):
    assert "ln K / Δ" in piped(tmp_path, "-m", "arena", "list", PYTHONIOENCODING="cp1252")
    (tmp_path / "囚人.csv").write_text("1,-1\n-1,1\n", encoding="utf-8")
    converge = ["converge", "囚人.csv", "hedge", "--rounds=100", "--out=out", "--no-report"]
    assert "囚人" in piped(tmp_path, "-m", "arena", *converge, PYTHONIOENCODING="cp1252")


def test_a_run_carries_on_while_another_program_reads_its_manifest(tmp_path, monkeypatch):
    played(tmp_path)
    replace = os.replace

    def as_on_windows(source, target):
        if os.fspath(target).endswith("manifest.json"):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", as_on_windows)
    with (tmp_path / "manifest.json").open("rb"):
        played(tmp_path, repetitions=3)
    assert set(arena.load(tmp_path).matches.repetition) == {0, 1, 2}
    assert not list(tmp_path.glob("*.part"))


@pytest.mark.parametrize("code", ["ENOSYS", "ENOLCK", "ENOTSUP"])
def test_a_drive_without_locks_still_takes_one_run_at_a_time(code, tmp_path, monkeypatch):
    fcntl = pytest.importorskip("fcntl", reason="Windows doesn't lock files with flock")

    def unsupported(*_):
        raise OSError(getattr(errno, code), "no locks here")

    played(tmp_path)
    monkeypatch.setattr(fcntl, "flock", unsupported)
    with (
        Store.open(tmp_path, Manifest.read(tmp_path), overwrite=False),
        pytest.raises(ArenaError, match="another run is writing"),
    ):
        played(tmp_path)
    assert set(played(tmp_path, repetitions=2).matches.repetition) == {0, 1}


def test_routing_gives_the_same_without_numba(monkeypatch):
    def results():
        game = arena.game("grid(size=4, pairs=12, routes='discover')")
        match = arena.play(game, ["hedge"], rounds=20)
        return [arena.solve(game).total_cost, match.summary.mean_payoff[0]]

    expected = results()
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.setattr(compiler, "_compiled", compiler._compiled.__wrapped__)
    assert results() == pytest.approx(expected)


def test_a_report_is_made_without_a_home_folder(tmp_path):
    arena.tournament("chicken", ["ftl", "uniform"], rounds=5, workers=1, out=tmp_path / "out")
    (tmp_path / "file").touch()
    places = ["HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"]
    nowhere = dict.fromkeys(places, str(tmp_path / "file" / "home"))
    piped(tmp_path, "-m", "arena", "report", "out", **nowhere)
    assert b"data:image" in (tmp_path / "out" / "report.html").read_bytes()
