"""What every kernel imports. The process that kernels are forked from does so once."""

import gc
import signal
from importlib import import_module

signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command answers Ctrl-C.
# Most of a short run is imports, and at its default pace the garbage collector slows them down.
gc.set_threshold(100_000)
for module in ("ipykernel.kernelapp", "pandas.io.formats.style", "popbias.runs"):
    import_module(module)
gc.freeze()
