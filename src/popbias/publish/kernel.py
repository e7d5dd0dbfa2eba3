"""A private kernel of this very Python."""

import multiprocessing
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

from popbias.publish.launch import CAN_FORK, INLINE, serve_forked

LAUNCH = "import sys; from popbias.publish.launch import serve; serve(*sys.argv[1:])"


class _Forking(LocalProvisioner):
    """Gives jupyter_client a fork in the place of its usual new process."""

    process: Any = None

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        arguments = cmd[cmd.index(LAUNCH) + 1 :], options["env"], os.path.abspath(options["cwd"])
        # Ctrl-C stops only the main thread. As daemons, the other threads' kernels end with it.
        context = multiprocessing.get_context("forkserver")
        fork = context.Process(target=serve_forked, args=arguments, daemon=True)
        fork.start()
        self.pid = self.pgid = fork.pid
        self.process = SimpleNamespace(poll=lambda: fork.exitcode, wait=fork.join, kill=fork.kill)
        self.process.send_signal = lambda _: fork.kill()
        self.process.stdin = self.process.stdout = self.process.stderr = None
        return self.connection_info


def kernel_manager(private: Path, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
    """For papermill's `kernel_manager_class`. The kernel keeps its own files in `private`."""

    class ThisPython(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options, **_connection(private))
            if CAN_FORK:
                self.provisioner = _Forking(kernel_spec=self.kernel_spec, parent=self)

        @property
        def kernel_spec(self) -> KernelSpec:
            """Installed kernelspecs are ignored: they may belong to other environments."""
            return KernelSpec(
                argv=[sys.executable, "-P", "-c", LAUNCH, "-f", "{connection_file}"],
                language="python",
                metadata={"supported_encryption": ["curve"]},
            )

        def client(self, **options: Any) -> Any:
            """nbclient sends a widget's output back mid-cell, and that can stall the channel.

            It keeps the output itself too, so those messages are not sent.
            """
            client = super().client(**options)
            channel: Any = client.shell_channel
            send = channel.send
            channel.send = lambda message: message["msg_type"] == "comm_msg" or send(message)
            return client

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options, env=_variables(private, environment))

        async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
            """The usual way starts with an interrupt, of which a finished kernel may complain."""
            await self.request_shutdown()
            await self.finish_shutdown(waittime=2, pollinterval=0.02)

    return ThisPython


def _connection(private: Path) -> dict[str, str]:
    """Sockets in a private folder, or encrypted TCP where there are none, as on Windows."""
    file = {"connection_file": str(private / "kernel.json")}
    if os.name == "posix" and len(os.fsencode(private / "k-9")) < zmq.IPC_PATH_MAX_LEN:
        return {**file, "transport": "ipc", "ip": str(private / "k")}
    return {**file, "transport_encryption": "auto"}


def _variables(private: Path, extra: Mapping[str, str]) -> dict[str, str]:
    # The kernel may work in another folder, and should not run the user's IPython start-up files.
    folders = {
        name: str(Path(os.environ[name]).expanduser().resolve())
        for name in ("POPBIAS_DATA", "POPBIAS_CACHE")
        if os.environ.get(name)
    }
    return {**os.environ, **folders, **INLINE, "IPYTHONDIR": str(private), **extra}
