"""Kill real processes at random moments. KILLS=200 runs the long form."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from count2query import Searcher, build_index
from tests.support import COMMAND, ROOT, random_passages, write_tsv


def state(folder):
    with Searcher(folder) as searcher:
        return searcher.num_docs, searcher.search("w3 w70 forw9", 20)


def test_a_kill_at_any_moment_leaves_the_old_index_or_the_new(table):
    rng, old, new = random.Random(os.environ.get("KILLS", "6")), random_passages(1, 100), random_passages(2, 40_000)
    write_tsv(Path("new.tsv"), new)
    command = [*COMMAND, "index", "--collection", "new.tsv", "--table", str(table), "--index", "index"]
    # The new ids include the old ones, so both ways end in the same index.
    ways = [["--overwrite"], ["--append", "--replace"]]

    def started(way):
        def hear_ctrl_c():  # a shell's background job inherits it as ignored
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        return subprocess.Popen(command + way, env=environment, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c)

    build_index(old, table, "index")
    before, start = state("index"), time.monotonic()
    assert started(ways[1]).wait() == 0
    after, duration, seen = state("index"), time.monotonic() - start, Counter()
    while sum(count for (status, _), count in seen.items() if status) < int(os.environ.get("KILLS", 6)):
        if state("index") == after:
            build_index(old, table, "index", overwrite=True)
        running = started(rng.choice(ways))
        time.sleep(rng.uniform(0.1, 1) * duration)
        running.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        running.communicate(timeout=120)
        duration *= (
            1.002 if running.returncode else 0.95
        )  # so that the kills reach the job's end, and few come too late
        assert state("index") in (before, after)
        seen[running.returncode, state("index") == after] += 1
    print(seen)
    assert not seen[0, False]
    assert started(ways[0]).wait() == 0
    assert state("index") == after
    assert sorted(os.listdir()) == ["index", "new.tsv"]
