"""Forks a run's workers from a server that has done their imports, which are most of a small run's time.

Each worker is still a new process. Commands that a test starts as programs spawn theirs, as users' do.
"""

import multiprocessing
import os
from multiprocessing.context import ForkServerContext, ForkServerProcess


class _Process(ForkServerProcess):
    """A process that has the test's environment, as a spawned one would, and not the server's."""

    def start(self):
        self._environment = dict(os.environ)
        super().start()

    def run(self):
        os.environ.clear()
        os.environ.update(self._environment)
        super().run()


class _Context(ForkServerContext):
    Process = _Process


def warm_context(_method):
    """Stands in for `multiprocessing.get_context`."""
    multiprocessing.set_forkserver_preload([f"{__package__}.worker_imports"])
    return _Context()
