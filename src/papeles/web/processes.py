"""Run a function in a process of its own, and iterate over what it sends back.

A thread would not do: SQLite releases the interpreter lock at every row, so a page would wait at each one.
"""

import multiprocessing
import signal
import tempfile
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from anyio import to_thread

from papeles.errors import PapelesError

type Task[Job, Item] = Callable[[Job, Callable[[Item], None]], None]


async def iter_in_process[Job, Item](task: Task[Job, Item], job: Job) -> AsyncGenerator[Item]:
    """Run `task(job, send)` and yield each item that it sends. None ends the iteration.

    Closing this generator kills the process and deletes its temporary files. An error of the user's or the system's
    is raised here as a `PapelesError`, and so is the process's death.
    """
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix="papeles-") as directory:
        process = context.Process(target=_run_task, args=(task, job, sender, directory), daemon=True)
        process.start()
        sender.close()
        try:
            while (item := await to_thread.run_sync(receiver.recv, abandon_on_cancel=True)) is not None:
                if isinstance(item, PapelesError):
                    raise item
                yield item
        except EOFError, OSError:
            raise PapelesError("the worker process ended unexpectedly; the terminal may show why") from None
        finally:
            process.kill()
            process.join()


def _run_task(task: Task, job: object, sender: Connection, temporary_directory: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then kills this process
    tempfile.tempdir = temporary_directory
    last_item = None
    try:
        task(job, sender.send)
    except (PapelesError, OSError) as error:
        last_item = PapelesError(str(error))
    with suppress(BrokenPipeError):  # the server was killed
        sender.send(last_item)
