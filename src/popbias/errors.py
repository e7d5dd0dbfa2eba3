"""Errors whose message is written for the reader, and is shown without a traceback."""


class PopbiasError(ValueError):
    """A parameter, file or method that cannot be used. The message says why."""


class DataUnavailableError(PopbiasError):
    """A named data set is not at hand. The message says which file to put where."""
