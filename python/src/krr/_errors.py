"""What goes wrong."""

import os
import sys
import warnings


class Error(ValueError):
    """The input cannot be used, or the work failed."""


class UsageError(Error):
    """A keyword has a wrong value, or does not go with another."""


class KrrWarning(UserWarning):
    """Something that the result's reader should know."""


def warn(message: str) -> None:
    """Warn at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, KrrWarning, stacklevel=level)
