"""Finding typed words in the names of files and folders, whatever their case and accents."""

import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTER = r"[^\W\d_]"


class Terms:
    def __init__(self, text: str) -> None:
        self._terms = folded(text).split()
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
