"""A Dask cluster inside the test's process, which listens on this machine alone."""

import contextlib


@contextlib.contextmanager
def local_cluster(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr("distributed.utils._get_ip", lambda *_, **__: "127.0.0.1")  # or it may probe the network
    pages = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    local = {"host": "127.0.0.1", "protocol": "tcp", "processes": False, "scheduler_kwargs": pages}
    local |= {"dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        yield cluster.scheduler_address
