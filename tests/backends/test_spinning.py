"""The spinning pool does each task once, and passes errors on."""

import threading
import time

import numpy as np
import pytest

from splateval.backends.numba.jit import kernel
from splateval.backends.numba.simd import claim
from splateval.backends.numba.spinning import SpinningPool


@kernel
def count_visits(counter, _, visits):
    while True:
        task = claim(counter)
        if task >= len(visits):
            return
        visits[task] += 1


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_task_is_done_before_run_returns(threads):
    pool, visits = SpinningPool(threads), np.zeros(20_000, np.int64)
    for call in range(1, 60):
        pool.run(count_visits, visits, scratch=call // 20 * 100)
        assert (visits == call).all()
        if call % 10 == 0:
            time.sleep(0.005)  # the helpers stop spinning, and must be woken


def test_a_helpers_error_reaches_the_caller():
    caller, helper_ran = threading.current_thread(), threading.Event()

    def fail_in_helper(counter, scratch):
        if threading.current_thread() is caller:
            helper_ran.wait(10)
        else:
            helper_ran.set()
            raise MemoryError

    with pytest.raises(MemoryError):
        SpinningPool(2).run(fail_in_helper)
