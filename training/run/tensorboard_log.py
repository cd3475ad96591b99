"""A run's log for TensorBoard. Its own writer has a thread, in which a full disk would be a traceback."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gamecore.storage.files import failures_name
from training.run.method import Row


@contextlib.contextmanager
def tensorboard_log(folder: Path, first_step: int) -> Iterator[Callable[[int, Row], None]]:
    """Give a function that logs a row at a step. What an earlier log has from `first_step` on is void."""
    if find_spec("tensorboard") is None:  # `progress.csv` has the same rows
        yield lambda step, row: None
        return
    from tensorboard.compat.proto.event_pb2 import Event, SessionLog
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.record_writer import RecordWriter

    folder.mkdir(exist_ok=True)
    path = folder.absolute() / f"events.out.tfevents.{time.time_ns()}.{os.getpid()}"
    with path.open("wb", buffering=0) as file:

        def write(**content: Any) -> None:
            with failures_name(path):
                RecordWriter(file).write(Event(wall_time=time.time(), **content).SerializeToString())

        def log_row(step: int, row: Row) -> None:
            values = [Summary.Value(tag=name, simple_value=value) for name, value in row.items()]
            write(step=step, summary=Summary(value=values))

        write(file_version="brain.Event:2")
        write(step=first_step, session_log=SessionLog(status=SessionLog.START))
        yield log_row
