"""Executes a notebook through papermill, in a kernel of its own. Several threads may do so at once."""

import copy
import os
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import Future
from subprocess import Popen
from typing import Any

import nbformat
import papermill
from jupyter_client.manager import AsyncKernelManager
from traitlets.config import Config

Stop = Future[None]  # kills the kernels that were given it, once it is cancelled

_ARGUMENTS = (
    "--IPKernelApp.extra_extensions=asrlib.build.warm_up",
    "--IPKernelApp.log_level=CRITICAL",  # Jupyter interrupts a kernel to shut it down, which it may log as an error
)


def execute(notebook: nbformat.NotebookNode, environment: Mapping[str, str], stop: Stop) -> nbformat.NotebookNode:
    """`environment` is added to the kernel's."""
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # this environment's kernel, not one that the user installed
    variables = {"PYTHONWARNINGS": "ignore:IProgress not found", **os.environ, **environment}  # progress is text here
    started: list[Popen] = []

    class Kernel(AsyncKernelManager):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options, env=variables)
            started.append(self.provisioner.process)  # type: ignore[union-attr]

    with tempfile.TemporaryDirectory() as scratch:
        # Over TCP, other users of the machine could listen in, and the kernel warns of that.
        private = {"transport": "ipc", "ip": f"{scratch}/kernel"} if os.name == "posix" else {}
        executed = papermill.execute_notebook(
            copy.deepcopy(notebook),  # not a path, in which papermill would take {braces} for parameters
            None,
            progress_bar=False,
            stderr_file=sys.stderr,
            config=Config(KernelManager=private),
            kernel_manager_class=Kernel,
            on_notebook_start=lambda notebook: stop.add_done_callback(lambda _: started[0].kill()),
            extra_arguments=list(_ARGUMENTS),
        )
    executed.metadata.pop("papermill")  # it holds the whole source again
    return executed
