"""A piece of a file, which knows its place, so that every error can name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BoundcalcError, LimitError, ParseError
from ..core.limits import MAX_FILE_BYTES


@dataclass(frozen=True)
class Passage:
    text: str
    file: str
    line: int = 1
    # What stands before it on its first line.
    lead: str = ""

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)

    def _line_before(self, offset: int) -> str:
        return (self.lead + self.text[:offset]).rpartition("\n")[2]

    def part(self, start: int, end: int | None = None) -> "Passage":
        return Passage(
            self.text[start:end], self.file, self.line_at(start), self._line_before(start)
        )

    def error(self, reason: str, offset: int = 0) -> BoundcalcError:
        return BoundcalcError(f"{self.file}:{self.line_at(offset)}: {reason}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give an error in reading this text its file and line."""
        try:
            yield
        except ParseError as error:
            before = self._line_before(error.offset)
            line = before + self.text[error.offset :].partition("\n")[0]
            placed = ParseError(error.reason, line if error.text else "", len(before))
            raise self.error(str(placed), error.offset) from None
        except LimitError as error:
            raise LimitError(*self.error(str(error)).args) from None
        except BoundcalcError as error:
            raise self.error(str(error)) from None


def root_of(main: Path, root: Path | None) -> Path:
    """The folder under which a file may read others: that given, its repository's, or its own."""
    folder = main.parent.resolve()
    repositories = (f for f in (folder, *folder.parents) if (f / ".git").exists())
    found = root.resolve() if root else next(repositories, folder)
    if not folder.is_relative_to(found):
        raise BoundcalcError(f"{main} is not inside the root, {root}")
    return found


def read_source(path: Path) -> Passage:
    """A byte that is not UTF-8 becomes U+FFFD, which matters only in a formula."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LimitError(f"{path}: the file has more than {MAX_FILE_BYTES:,} bytes")
        source = Passage(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))
    except OSError as error:
        raise BoundcalcError(f"{path}: cannot be read: {error.strerror}") from None
    if "\0" in source.text:
        raise source.error("this is binary or UTF-16; save it as UTF-8", source.text.index("\0"))
    return source
