"""Worker processes that outlive a job, so that NumPy and SciPy are imported once per core.

`multiprocessing` would import Snakemake again in each worker, and would leave them behind after a kill.
These exit as soon as their pipe to the workflow closes.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

from luckreport.errors import LuckError
from luckreport.pipeline.console import describe
from luckreport.pipeline.records import Reply

_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.path.insert(0, sys.argv[1])
from luckreport.pipeline.pool import serve
serve()
"""
_idle: list["subprocess.Popen[bytes]"] = []


def _take() -> "subprocess.Popen[bytes]":
    """An idle worker that is still alive, or else a new one. Another thread may take the last idle one."""
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _stop(worker)
        return worker
    command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])]
    # A notebook sets MPLBACKEND to a package of its own, without which matplotlib refuses to be imported.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "svg"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def warm_up() -> None:
    """Have one worker ready, so that it does its imports while Snakemake plans the jobs."""
    _idle.append(_take())


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with suppress(OSError):
        worker.communicate()


def _why_ended(status: int) -> str:
    if status == -signal.SIGINT:
        return "Interrupted."
    if status == -signal.SIGKILL:  # which is how the system ends a process that takes too much
        return "A worker process was killed, perhaps for lack of memory. Run again."
    if status < 0:
        return f"A worker process was ended by a signal: {signal.strsignal(-status)}. Run again."
    return f"A worker process failed with exit status {status}. Any lines above say why."


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


def call(job: str, *args: Any) -> Any:
    """Run a function of `jobs` in a worker. Snakemake decides how many calls run at once."""
    worker = _take()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump((Path.cwd(), job, args), worker.stdin)
        worker.stdin.flush()
        reply: Reply = pickle.load(worker.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        with suppress(subprocess.TimeoutExpired):  # or our own kill could pass for the cause
            worker.wait(5)
        _stop(worker)
        raise LuckError(_why_ended(worker.returncode)) from None
    _idle.append(worker)
    if reply.error:
        raise LuckError(reply.error)
    return reply.result


def serve() -> None:
    """A worker's life. A thread reads the requests, so that a closed pipe ends even a running job."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a plugin's prints must not reach the replies
    requests: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=listen, daemon=True).start()
    gc.disable()  # imports leave no garbage, and looking for it takes a tenth of their time
    from luckreport.pipeline import jobs

    gc.freeze()
    gc.enable()
    while True:
        folder, job, args = requests.get()
        try:
            os.chdir(folder)
            reply = Reply(getattr(jobs, job)(*args))
        except LuckError as error:
            reply = Reply(error=str(error))
        except OSError as error:
            reply = Reply(error=describe(error))
        except MemoryError:
            reply = Reply(error="There is not enough memory. Run again with more, or with fewer --cores.")
        pickle.dump(reply, replies)
        replies.flush()
