"""Validated settings. They import nothing heavy, so that a bad parameter is refused at once."""

from popbias.settings.calibration import CalibrationSettings
from popbias.settings.groups import GroupSettings
from popbias.settings.inputs import ExampleSettings, Inputs

__all__ = ["CalibrationSettings", "ExampleSettings", "GroupSettings", "Inputs"]
