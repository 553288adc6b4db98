import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from distributed import Client, LocalCluster

from gluerl import GlueError
from gluerl.agents import TDLambda
from gluerl.environments import RandomWalk
from gluerl.experiments import load, sweep
from support.sweeping import Dice, Steady, logged, wait_until

WORKER = """
import asyncio, sys
from distributed import Worker
async def serve():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0") as w:
        await w.finished()
asyncio.run(serve())
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes, which cannot import the tests' plug-ins."""
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with ExitStack() as finish:
        local = LocalCluster(0, host="127.0.0.1", scheduler_port=0, dashboard_address=None, scheduler_kwargs=loopback)
        client = finish.enter_context(Client(finish.enter_context(local), set_as_default=False))
        workers = []
        for _ in range(2):
            command = [sys.executable, "-c", WORKER, local.scheduler_address]
            worker = subprocess.Popen(command, cwd=tmp_path_factory.mktemp("worker"), stderr=subprocess.DEVNULL)
            workers.append(finish.enter_context(worker))
            finish.callback(worker.kill)
        client.wait_for_workers(2, timeout=90)
        sockets = [each for pid in (None, *(w.pid for w in workers)) for each in psutil.Process(pid).net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        yield client, workers


def test_short_compiled_runs_are_batched(cluster):
    client, _ = cluster
    study = {"agent_grid": {"alpha": [0.1, 50]}, "seeds": 200, "episodes": 10}
    remote = sweep(TDLambda, RandomWalk, **study, scheduler=client)
    columns = ["setting", "seed", "status", "error", "steps", "speed"]
    assert remote.runs.select(columns) == sweep(TDLambda, RandomWalk, **study, workers=1).runs.select(columns)
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) < 200


def test_losing_a_worker_changes_nothing(cluster, tmp_path):
    (client, workers), log = cluster, tmp_path / "log"
    study = {"agent_grid": {"action": [1, 2]}, "environment_grid": {"pause": 0.02, "log": str(log)}}
    study |= {"seeds": 30, "episodes": 3}
    with ThreadPoolExecutor(1) as background:
        remote = background.submit(sweep, Steady, Dice, **study, scheduler=client.scheduler.address, out=tmp_path / "o")
        wait_until(lambda: remote.done() or workers[0].pid in dict(logged(log)))
        workers[0].kill()
        assert len(logged(log)) < 60
        assert remote.result().counts["ok"] == 60
    assert load(tmp_path / "o").runs == sweep(Steady, Dice, **study, workers=1).runs


def test_a_scheduler_and_workers_exclude_each_other(cluster):
    with pytest.raises(GlueError, match="either workers or scheduler"):
        sweep(Steady, Dice, episodes=1, workers=2, scheduler=cluster[0])
