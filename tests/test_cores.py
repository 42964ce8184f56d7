"""Threads change when the work is done, and nothing else."""

import threading

import cv2
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import kinegait
from kinegait.cores import MOST_HELPERS, on_spare_cores, one_blas_thread


@pytest.fixture
def threads():
    before = cv2.getNumThreads()
    yield cv2.setNumThreads
    cv2.setNumThreads(before)


def test_the_numbers_do_not_depend_on_the_threads(clip, threads):
    masks = np.concatenate([clip.masks, clip.masks[:, :, ::-1], clip.masks])
    results = []
    for count in (1, 4):
        threads(count)
        results.append(kinegait.extract(masks, fps=30))
    assert len(results[0].walks) == 3
    pd.testing.assert_frame_equal(results[0].angles, results[1].angles, check_exact=True)


@pytest.mark.parametrize("count", [1, 2, 8])
def test_results_keep_their_order_and_few_items_wait(count, threads):
    threads(count)
    taken = []
    items = (taken.append(item) or item for item in range(20))
    for done, (item, thread) in enumerate(on_spare_cores(lambda x: (x, threading.get_ident()), items)):
        assert item == done and len(taken) <= done + 1 + MOST_HELPERS
        assert (thread == threading.get_ident()) == (count == 1)


def test_an_error_in_a_helper_reaches_the_caller(threads):
    threads(2)
    with pytest.raises(ZeroDivisionError):
        list(on_spare_cores(lambda item: 1 / item, [1, 0, 2]))


def test_overlapping_calls_leave_blas_as_they_found_it():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    with threadpool_limits(2):
        before, first, second = counts(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == before
