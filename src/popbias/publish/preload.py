"""What every kernel imports. The process that kernels are forked from does so once."""

import gc
import signal
from importlib import import_module

signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command answers Ctrl-C.
gc.set_threshold(100_000)  # As in the command.
for module in ("ipykernel.kernelapp", "pandas.io.formats.style", "popbias.runs"):
    import_module(module)
