"""Back and forward through the window's places."""

from typing import Any, NamedTuple

from inlier.gui.pages.page import Section

_KEPT = 50


class Place(NamedTuple):
    section: Section
    subject: Any = None


class History:
    def __init__(self, start: Place) -> None:
        self._places, self._at = [start], 0

    @property
    def here(self) -> Place:
        return self._places[self._at]

    def can_step(self, by: int) -> bool:
        return 0 <= self._at + by < len(self._places)

    def step(self, by: int) -> None:
        if self.can_step(by):
            self._at += by

    def visit(self, place: Place) -> None:
        if place != self.here:
            self._places = [*self._places[: self._at + 1], place][-_KEPT:]
            self._at = len(self._places) - 1
