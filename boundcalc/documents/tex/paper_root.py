"""The files that a paper may read: those under its root, within the stated limits."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...core.errors import BoundcalcError, LimitError
from ...core.limits import MAX_FILE_BYTES, MAX_INPUT_FILES, MAX_NESTING
from ..source import Passage, read_source, root_of
from .meanings import Broken
from .tokens import TexPlace, Token


class Sources:
    def __init__(self, main: Path, root: Path | None) -> None:
        self.main = main
        self.root = root_of(main, root)
        self.open = [main.resolve()]
        # Each package and class that is loaded.
        self.packages: set[str] = set()
        # The options of the paper's class, once it has one.
        self.class_options: list[str] | None = None
        # For each style file that is being loaded, its options and the code that it declares.
        self.options: list[tuple[list[str], dict[str, list[Token]]]] = []
        self.wants_only_preamble = False
        self._size = self._inputs = 0

    def _candidates(self, names: Sequence[str], folders: Iterable[Path]) -> list[Path]:
        return [self.main.parent / folder / name for folder in (*folders, Path()) for name in names]

    def find(self, names: Sequence[str], folders: Iterable[Path] = ()) -> Path | None:
        """The first of these names that is a file under the root."""
        return next(filter(self._is_readable, self._candidates(names, folders)), None)

    def _is_readable(self, path: Path) -> bool:
        try:
            return path.resolve().is_relative_to(self.root) and path.is_file()
        except (OSError, RuntimeError, ValueError):
            return False

    def leaves_root(self, names: Sequence[str], folders: Iterable[Path] = ()) -> bool:
        try:
            paths = self._candidates(names, folders)
            return any(not path.resolve().is_relative_to(self.root) for path in paths)
        except (OSError, RuntimeError, ValueError):
            return False

    def load(self, path: Path, at: TexPlace) -> Passage:
        where = f"{at.file}:{at.line}"
        # A file may input itself once, behind a conditional.
        if self.open.count(path.resolve()) > 1:
            raise BoundcalcError(f"{where}: {path.name} is input again while it is being read")
        try:
            source = read_source(path)
        except LimitError:
            raise
        except BoundcalcError as error:
            raise Broken(str(error)) from None
        self._inputs += 1
        self._size += len(source.text)
        deep = len(self.open) > MAX_NESTING
        if deep or self._size > MAX_FILE_BYTES or self._inputs > MAX_INPUT_FILES:
            raise LimitError(
                f"{where}: a paper inputs at most {MAX_INPUT_FILES:,} files, {MAX_NESTING} deep, "
                f"with {MAX_FILE_BYTES:,} characters in all"
            )
        return source
