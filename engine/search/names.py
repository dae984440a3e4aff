"""Finding typed words in the names and metadata of files, whatever their case and accents."""

import re
import unicodedata
from collections.abc import Sequence

from inlier.engine.store.photo_list import STAR

_ACCENTS = re.compile("[\u0300-\u036f]")
_RATING = re.compile(r"\b([1-5])[ -]?stars?\b", re.IGNORECASE)
_NARROWING = re.compile(rf"(19|20)\d\d|{STAR}+")
_LETTER = r"[^\W\d_]"


class Terms:
    def __init__(self, text: str) -> None:
        text = _RATING.sub(lambda found: STAR * int(found[1]), text)
        self._terms = folded(text).split()
        # A year or a rating narrows a search by content, and is no part of what the photo shows.
        self.narrowing = " ".join(word for word in text.split() if _NARROWING.fullmatch(word))
        self.content = " ".join(word for word in text.split() if not _NARROWING.fullmatch(word))
        self._words = [_as_whole_word(word) for word in re.findall(rf"{_LETTER}+|\d+", folded(text))]

    def are_in(self, name: str) -> bool:
        name = folded(name)
        return all(term in name for term in self._terms)

    def mentions(self, names: Sequence[str]) -> tuple[list[int], list[int]]:
        """Give the places of the folded names that have every term, and of those that have them as whole words."""
        places: Sequence[int] = range(len(names))
        for term in self._terms:
            places = [at for at in places if term in names[at]]
        whole = places
        for word in self._words:
            whole = [at for at in whole if word.search(names[at])]
        return list(places), list(whole)


def folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _as_whole_word(word: str) -> re.Pattern[str]:
    """Match "cat" in "cat2.jpg", but not in "vacation"."""
    same_kind = r"\d" if word.isdecimal() else _LETTER
    return re.compile(rf"{word}(?<!{same_kind}{word})(?!{same_kind})")
