"""Finding typed words in the names of files and folders, whatever their case and accents."""

import os
import re
import unicodedata
from enum import IntEnum

from inlier.engine.paths import SEPARATOR
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORDS = re.compile(r"[^\W\d_]+|\d+")


class Mention(IntEnum):
    NONE = 0
    IN_PART = 1  # as "cat" is in "vacation"
    WHOLE = 2


class Terms:
    def __init__(self, text: str) -> None:
        self._terms, self._words = _folded(text).split(), set(_WORDS.findall(_folded(text)))

    def mention(self, name: str) -> Mention:
        name = _folded(name)
        if not all(term in name for term in self._terms):
            return Mention.NONE
        return Mention.WHOLE if self._words.issubset(_WORDS.findall(name)) else Mention.IN_PART

    def in_library(self, reader: Reader) -> dict[int, dict[bytes, Mention]]:
        """Give, by picture, the paths that have every term. A path counts from its library folder's name on."""
        found: dict[int, dict[bytes, Mention]] = {}
        for root in reversed(decided.roots(reader)):  # an outer folder has the last word
            start = root.rfind(SEPARATOR) + 1
            for path, picture in photos.with_name_like(reader, root, start, max(self._terms, key=len)):
                if mention := self.mention(os.fsdecode(path[start:])):
                    found.setdefault(picture, {})[path] = mention
        return found


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
