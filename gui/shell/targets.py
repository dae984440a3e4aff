"""What a command would act on now. Each gives None if there is nothing, which disables its commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inlier.engine.api import Album, Photo, ReviewSummary, Topic, write_csv, write_groups_csv, write_photos_csv
from inlier.gui.shell.navigation import Navigator
from inlier.gui.shell.saving import CsvTable
from inlier.gui.state.catalogue import Catalogue
from inlier.gui.state.places import Query, Section
from inlier.gui.state.session import Session

if TYPE_CHECKING:
    from inlier.gui.viewers.canvas import Canvas
    from inlier.gui.viewers.comparison import ComparisonView
    from inlier.gui.viewers.pair import PairCanvas


@dataclass
class Targets:
    session: Session
    navigator: Navigator

    def selected(self) -> Sequence[Photo] | None:
        return self.navigator.page.photos() or None

    def first_selected(self) -> Photo | None:
        return next(iter(self.navigator.page.photos()), None)

    def picture(self) -> Query | Photo | None:
        """Return the page's query, unless that has no pixels; or else the selected photo."""
        if query := self.navigator.page.query():
            comparison = self.comparison()
            return None if comparison and comparison.of_descriptor else query
        return self.first_selected()

    def picture_to_inspect(self) -> Query | Photo | None:
        return None if self.navigator.here.section is Section.RELEVANCE else self.picture()

    def saved(self) -> Album | ReviewSummary | None:
        section, subject = self.navigator.here
        saved = self.session.shelf.albums if section is Section.ALBUM else self.session.shelf.reviews
        return saved.get(subject) if isinstance(subject, int) else None

    def named(self) -> Album | ReviewSummary | Topic | None:
        return self.saved() or self.navigator.page.topic()

    def selected_in_album(self) -> Sequence[Photo] | None:
        return self.selected() if self.navigator.here.section is Section.ALBUM else None

    def table(self) -> CsvTable | None:
        page, album = self.navigator.page, self.session.album
        if groups := page.groups():
            return CsvTable("duplicates", partial(write_groups_csv, groups))
        if lookups := page.lookups():
            return CsvTable("matches", partial(write_csv, lookups))
        if self.navigator.here.section is Section.ALBUM and album.photos:
            return CsvTable("album", partial(write_photos_csv, album.photos))
        return None

    def canvas(self) -> Canvas | None:
        return self.navigator.page.canvas()

    def comparison(self) -> ComparisonView | None:
        return self.navigator.page.comparison_view()

    def boxable(self) -> PairCanvas | None:
        view = self.comparison()
        return view.pair if view and view.canvas is view.pair and view.pair.takes_box else None

    def folder_if(self, test: Callable[[Catalogue, Path], object]) -> Path | None:
        folder, catalogue = self.navigator.folder, self.session.catalogue.current
        return folder if folder and catalogue and test(catalogue, folder) else None
