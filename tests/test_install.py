"""kinegait as installed: quick to start, and complete away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def imported_by(*arguments):
    report = python("-X", "importtime", "-m", "kinegait", *arguments).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "click" in imported and not imported & {"numpy", "pandas", "cv2", "numba"}


def test_extract_imports_no_slow_library_that_it_does_not_need(clip, tmp_path):
    np.save(tmp_path / "walk.npy", clip.masks)
    imported = imported_by("extract", tmp_path / "walk.npy", "-o", tmp_path / "out")
    slow = {"sklearn", "skimage", "matplotlib", "dask", "scipy.signal", "scipy.stats", "scipy.linalg"}
    assert "numba" in imported and not imported & slow


@pytest.fixture
def clone(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    return tmp_path / "clone"


def install(requirement, site):
    python("-m", "pip", "install", "--no-deps", "--target", site, requirement)


def run_demo(site, **environment):
    """Run it beside the install, with no display, and return what it said on stderr."""
    unset = ("DISPLAY", "NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
    inherited = {name: value for name, value in os.environ.items() if name not in unset}
    options = {"cwd": site.parent, "env": inherited | {"PYTHONPATH": str(site)} | environment}
    where = "import kinegait.templates as templates; print(templates.__file__)"
    assert python("-c", where, **options).stdout.startswith(str(site))
    shutil.rmtree(site.parent / "demo", ignore_errors=True)
    said = python("-m", "kinegait", "demo", "-o", "demo", **options).stderr
    assert list((site.parent / "demo").rglob("angles.csv"))
    return said


@pytest.mark.slow
def test_an_install_from_a_git_url_compiles_once(clone, tmp_path):
    install(f"git+{clone.as_uri()}", tmp_path / "site")
    assert "Compiling" in run_demo(tmp_path / "site")
    assert "Compiling" not in run_demo(tmp_path / "site")


@pytest.mark.slow
def test_a_wheel_runs_where_nothing_can_be_cached(clone, tmp_path):
    python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
    install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    # Permissions would not stop root, but a file in a folder's place does.
    for cache in list((tmp_path / "site").rglob("__pycache__")):
        shutil.rmtree(cache)
        cache.touch()
    (tmp_path / "home").touch()
    assert "NUMBA_CACHE_DIR" in run_demo(tmp_path / "site", HOME=str(tmp_path / "home"))
