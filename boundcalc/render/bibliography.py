"""Add entries to a BibTeX file, and change none of its bytes."""

import codecs
import re
from collections.abc import Mapping

from pylatexenc.latexencode import unicode_to_latex

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_KEY = re.compile(r"@\s*(?!comment|string|preamble)\w+\s*[{(]\s*([^\s,{}()]+)\s*[,})]", re.I)
_COMMENT = re.compile(r"(?<![^\r\n\ufeff])[ \t]*%[^\r\n]*")
_TITLE = re.compile(r"\btitle\s*=\s*(.*)", re.I)


class Bibliography:
    def __init__(self, data: bytes) -> None:
        self.data = data
        # Every other encoding that BibTeX reads agrees with ASCII, which is all that is added.
        self._encoding = _WIDE.get(data[:2], "utf-8")
        self._text = data.decode(self._encoding, errors="replace")
        _, *parts = _KEY.split(_COMMENT.sub("", self._text))
        # BibTeX takes keys that differ only in case for one.
        self._entries = dict(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))

    def adding(self, entries: Mapping[str, str]) -> bytes:
        """The file, followed by those entries whose keys it lacks."""
        missing = [entry for key, entry in entries.items() if key.lower() not in self._entries]
        added = "\n".join(f"{entry}\n" for entry in missing)
        if not (added and self._text):
            return self.data + added.encode()
        gap = "\n" if self._text.endswith(("\n", "\r")) else "\n\n"
        line_end = re.search(r"\r\n?|\n", self._text)
        added = _in_ascii(gap + added).replace("\n", line_end[0] if line_end else "\n")
        return self.data + added.encode(self._encoding)

    def clashes(self, entries: Mapping[str, str]) -> list[str]:
        """The keys that the file gives to what seems to be another work."""
        titles = {key: _TITLE.search(entry) for key, entry in entries.items()}
        return [
            key
            for key, title in titles.items()
            if title
            and key.lower() in self._entries
            and _letters(re.split(r'[}"]\s*,', title[1])[0])
            not in _letters(self._entries[key.lower()])
        ]


def _in_ascii(text: str) -> str:
    return str(unicode_to_latex(text, non_ascii_only=True, unknown_char_warning=False))


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", _in_ascii(text).lower())
