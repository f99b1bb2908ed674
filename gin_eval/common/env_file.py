"""The project's `.env`, which holds keys and addresses that should stay out of git."""

from io import StringIO
from pathlib import Path

from dotenv import load_dotenv

from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import read_saved_text

ENV_FILE = ".env"


def load_env_file(root: Path) -> None:
    """A variable that is already set keeps its value."""
    path = root / ENV_FILE
    if not path.is_file():  # Some people call their virtual environment that.
        return
    try:
        load_dotenv(stream=StringIO(read_saved_text(path)), override=False)
    except (OSError, ValueError):
        # Without the cause, which could quote a key.
        raise GinEvalError(f"Cannot read {path}. Save it as UTF-8 text.") from None
