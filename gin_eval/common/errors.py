"""The errors that users see. Each message says what happened and what to do."""


class GinEvalError(Exception):
    """Shown as its message alone, with no traceback."""


class EvalFileError(GinEvalError):
    """An eval file cannot be used as it is written."""


class RecordingError(GinEvalError):
    """A recording is missing, damaged, or no longer matches its game."""


class NewerFormatError(GinEvalError):
    """A stored file comes from a later gin-eval."""


class UnfinishedError(GinEvalError):
    """A game stopped through no fault of its players, and resumes on the next run."""


class BudgetSpentError(UnfinishedError):
    """The money for a game ran out."""


class RunStoppedError(UnfinishedError):
    """The whole run is ending early, as after Ctrl-C or a failure under `-x`."""


class UnfitGateError(GinEvalError):
    """A gate can give no verdict as its file stands, however often it is run."""


def check_format(source: object, found: int, supported: int) -> None:
    """Refuse a file whose format version is past the one that this release writes."""
    if found > supported:
        raise NewerFormatError(
            f"{source} has format version {found}, and this gin-eval reads up to {supported}. "
            "Upgrade gin-eval to open it."
        )
