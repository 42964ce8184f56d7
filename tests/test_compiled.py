"""Kernels are compiled afresh when, and only when, something in them has changed."""

import os
import subprocess
import sys

import numba

import kinegait.compiled  # noqa: F401

CALLER = """
import numpy as np
from kinegait.compiled import kernel
from callee import doubled
from constants import OFFSETS

@kernel
def total(x):
    return doubled(x) + np.full(1, OFFSETS[0])[0]

print(total(1), sum(total.stats.cache_hits.values()))
"""
CALLEE = "from kinegait.compiled import kernel\n@kernel\ndef doubled(x):\n    return {} * x\n"


def test_the_cache_notices_changes_in_other_files(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def run(factor, offset):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor))
        (tmp_path / "constants.py").write_text(f"OFFSETS = ({offset}, 0)")
        call = [sys.executable, "-B", tmp_path / "caller.py"]
        return subprocess.check_output(call, text=True, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})

    results = [run(*values).strip() for values in ((2, 10), (2, 10), (2, 20), (3, 20))]
    assert results == ["12 0", "12 1", "22 0", "23 0"]


def test_the_users_own_functions_without_a_module_compile():
    namespace = {}
    exec("def increment(x): return x + 1", namespace)
    assert namespace["increment"].__module__ is None
    assert numba.njit(namespace["increment"])(1) == 2
