"""The worker processes, with jobs that need no model."""

import multiprocessing
import os
import threading
from itertools import chain, repeat
from pathlib import Path

import pytest

from spatial_modernbert import workers
from spatial_modernbert.workers import Lost, in_workers
from worker_samples import Jobs


@pytest.fixture(autouse=True)
def quick_clock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "TICK", 0.02)


def results(jobs, size=1, timeout=60):
    found = in_workers(Jobs(), jobs, size, timeout)
    return [result.cause if isinstance(result, Lost) else result[0] for result in found]


def test_results_keep_their_order_while_a_second_worker_runs_far_ahead():
    jobs = ["wait", *map(str, range(200)), "go"]
    assert results(jobs, 2) == jobs


def test_no_job_is_taken_while_too_many_results_wait(monkeypatch):
    def jobs():
        for job in chain(["wait"], repeat("quick")):
            taken.append(job)
            if len(taken) == 6:
                threading.Timer(0.3, Path("go").touch).start()
            yield job

    monkeypatch.setattr(workers, "MOST_WAITING", 5 * workers.TURN_BYTES)
    taken = []
    assert next(in_workers(Jobs(), jobs(), 2, 60))[0] == "wait"
    assert len(taken) == 6


@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_each_kind_of_failure_costs_its_job_alone():
    assert results(["crash", "a", "kill", "raise", "b", "hoard"], 2) == [
        "it crashed the process reading it (SIGSEGV). Save or print it as a new file",
        "a",
        "the process reading it was killed, most likely for want of memory. Use fewer workers",
        "reading it raised KeyError: 'font'. Call extract() on it to see the traceback",
        "b",
        "reading it ran out of memory. Use fewer workers, or read fewer pages at once",
    ]


def test_a_job_that_cannot_be_sent_costs_itself_alone():
    assert results([threading.Lock(), "a"]) == [
        "it cannot be sent to another process: cannot pickle '_thread.lock' object",
        "a",
    ]


def test_a_job_is_not_blamed_for_the_damage_of_the_one_before():
    assert results(["poison", "a"]) == ["poison", "a"]


def test_a_hang_is_a_time_without_progress_and_not_a_long_job():
    assert results(["long", "hang", "a"], timeout=0.4) == [
        "long",
        "reading it made no progress for 0.4 s. If it is only slow, raise the timeout",
        "a",
    ]


def test_only_the_job_whose_result_comes_next_is_watched():
    notes = []
    list(in_workers(Jobs(), ["wait", "long", "go"], 2, 60, notes.append))
    assert set(notes) == {None}


def test_a_worker_that_cannot_start_ends_the_run():
    with pytest.raises(KeyError, match="font"):
        list(in_workers(Jobs("raise"), "ab", 1, 60))
    with pytest.raises(ChildProcessError, match="a worker ended as it loaded the model"):
        list(in_workers(Jobs("crash"), "ab", 1, 60))


def test_one_worker_stays_for_the_next_call_unless_the_surroundings_change(monkeypatch):
    def process():
        [(_, number)] = in_workers(Jobs(), "a", 1, 60)
        return number

    first = process()
    assert process() == first
    monkeypatch.setenv("HF_HUB_OFFLINE", "yes")
    assert process() != first
    assert len(multiprocessing.active_children()) == 1


def test_closing_the_results_ends_a_worker_that_is_stuck():
    found = in_workers(Jobs(), ["long", "hang"], 2, 60)
    next(found)
    found.close()
    assert len(multiprocessing.active_children()) == 1  # the idle one
