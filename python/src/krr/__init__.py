"""Predict how well kernel ridge regression will generalise.

    curve = krr.run(frame, label="type")      # or krr.run(X, y), or a path
    print(curve.answer)
    model = krr.fit(X, y)
    krr.predict(model, X_new)

There is a function for each command of the krr program, and a keyword for each flag. They take pandas, polars and Arrow
tables, numpy arrays, sparse matrices and paths, and return DataFrames.
"""

from . import _commands, _program
from ._call import load as load
from ._commands import *  # noqa: F403
from ._errors import Error as Error
from ._errors import KrrWarning as KrrWarning
from ._errors import UsageError as UsageError
from ._results import Picture as Picture
from ._results import Table as Table
from ._results import Text as Text

__version__ = _program.VERSION

# help(krr) lists only what belongs to this module.
for _name in [*_commands.__all__, "load", "Error", "KrrWarning", "UsageError", "Picture", "Table", "Text"]:
    globals()[_name].__module__ = __name__
