"""What can go wrong. Each message names the file at fault and the cause."""


class HereaboutsError(Exception):
    """Any failure of Hereabouts. A mistake in the arguments is a TypeError or a ValueError instead."""


class RunError(HereaboutsError):
    """A run or a calibration cannot be read, or does not fit the map."""


class TeachError(HereaboutsError):
    """No map can be made from these runs."""


class MapError(HereaboutsError):
    """A map is missing or damaged, or its method cannot do what was asked."""


class SimulationError(HereaboutsError):
    """The world or the drive cannot be made."""


class WriteError(HereaboutsError):
    """A file cannot be written. An old one is left as it was."""


class HereaboutsWarning(UserWarning):
    """Something was wrong, and was worked around."""
