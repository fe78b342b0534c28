"""Runs HLSL on NumPy arrays: pixel shaders on pictures, and any function on numbers."""
from ._evaluate import evaluate
from ._functions import Function, Script
from ._pictures import Picture
from ._shaders import Shader, Stream, library
from ._shared import Diagnostic, Error, Options, Parameter, Stop, best_backend, version

__all__ = [
    "Diagnostic",
    "Error",
    "Function",
    "Options",
    "Parameter",
    "Picture",
    "Script",
    "Shader",
    "Stop",
    "Stream",
    "best_backend",
    "evaluate",
    "library",
]
__version__ = version()
