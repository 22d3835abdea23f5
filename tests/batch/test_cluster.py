import os
import signal
import subprocess
import time

import numpy as np
import pytest
from support import command, rows, run

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


def contents(folder):
    return {path.name: path.read_bytes() for path in (folder / "masks").iterdir()}


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(tmp_path, put, drawing):
    for number in range(120):
        put(f"in/{number}.jpg", np.roll(drawing, number, axis=1)[::2, ::2])
    (tmp_path / "in/bad.jpg").write_text("no")
    local, remote = tmp_path / "local", tmp_path / "remote"
    run("segment", tmp_path / "in", "-o", local)
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        on_cluster = "--cluster", cluster.scheduler_address
        with subprocess.Popen(
            command("segment", tmp_path / "in", "-o", remote, *on_cluster)
        ) as job:
            while job.poll() is None and len(list(remote.glob("masks/*.png"))) < 5:
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            assert len(list(remote.glob("masks/*.png"))) < 120
        assert job.returncode == 1
        assert (rows(remote), contents(remote)) == (rows(local), contents(local))

        run("measure", tmp_path / "in/1.jpg", "-o", tmp_path / "a", *on_cluster)
    run("measure", tmp_path / "in/1.jpg", "-o", tmp_path / "b")
    assert len({(tmp_path / name / "measurements.csv").read_bytes() for name in "ab"}) == 1
