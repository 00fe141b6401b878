"""Writes a file in one step that outlasts a power cut. A reader finds the old one or the new, whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The new file is private from its first byte. If the block raises, the old one stays and nothing else does."""
    with ExitStack() as afterwards:
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name[:40]}.", delete=False) as draft:
            afterwards.callback(Path(draft.name).unlink, missing_ok=True)
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)


def put(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
