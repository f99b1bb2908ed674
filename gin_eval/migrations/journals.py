"""An unfinished game that was begun in format version 2."""

import shutil
from pathlib import Path

from gin_eval.common.files import writing_atomically


def upgrade_journal(path: Path, new_header: bytes) -> None:
    """Version 2 has no place for a reader's stamp, but its calls are sound in version 3."""
    with writing_atomically(path, durable=True) as new, path.open("rb") as old:
        old.readline()
        new.write(new_header)
        shutil.copyfileobj(old, new)
