"""Indoor localization for robots from one ordinary camera.

`teach` learns a site from runs with poses, and a `Locator` then answers one image at a time. Long calls release the GIL
and stop at Ctrl-C. An option that is left out, or is None, has the same default as on the command line.
"""

from .answering import Locator, Tracker
from .errors import HereaboutsError, HereaboutsWarning, MapError, RunError, SimulationError, TeachError, WriteError
from .evaluation import Evaluation, evaluate
from .maps import Map, method_names, teach
from .runs import Run, simulate
from .values import Answer, Frame, Pose

__all__ = [
    "Answer",
    "Evaluation",
    "Frame",
    "HereaboutsError",
    "HereaboutsWarning",
    "Locator",
    "Map",
    "MapError",
    "Pose",
    "Run",
    "RunError",
    "SimulationError",
    "TeachError",
    "Tracker",
    "WriteError",
    "evaluate",
    "method_names",
    "simulate",
    "teach",
]
