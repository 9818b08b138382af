"""Write a file whole or not at all."""

import os
import shutil
from pathlib import Path

from ..core.errors import BoundcalcError


def writable(name: str | os.PathLike[str]) -> Path:
    """The path, once it is known that it can be written. Call it before long work."""
    path = Path(name).expanduser()
    if path.is_dir() or not str(name):
        raise BoundcalcError(f"cannot write {name}: it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise BoundcalcError(f"cannot write {name}: it is read-only")
    if not is_device(path):
        draft = _draft(path)
        try:
            draft.touch(exist_ok=False)
            draft.unlink()
        except OSError as error:
            raise _refusal(name, error) from None
    return path


def write_file(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    draft = _draft(path)
    try:
        if is_device(path):
            path.write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _refusal(path, error) from None


def is_device(path: Path) -> bool:
    """Such as /dev/stdout, which must not be replaced."""
    return path.exists() and not path.is_file()


def _draft(path: Path) -> Path:
    return path.resolve().with_name(f".boundcalc-{os.urandom(6).hex()}")


def _refusal(name: object, error: OSError) -> BoundcalcError:
    return BoundcalcError(f"cannot write {name}: {(error.strerror or str(error)).lower()}")
