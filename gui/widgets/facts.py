"""A panel of one photo's metadata."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat
from PySide6.QtWidgets import QTextEdit

from inlier.engine.api import Photo, clock_time
from inlier.gui import phrases
from inlier.gui.widgets import theme


def facts_of(photo: Photo) -> dict[str, str]:
    megapixels = f" ({photo.area / 1e6:.1f} MP)" if photo.area >= 1e5 else ""
    facts = {
        "Caption": photo.caption,
        "Taken" if photo.taken else "Modified": f"{phrases.day(photo.date)}, {photo.date:%H:%M:%S}",
        "Camera": photo.camera,
        "Size": f"{photo.width} × {photo.height}{megapixels} · {phrases.space(photo.file_size)}",
        "Length": phrases.count(photo.pages, "page") if photo.pages else photo.duration and clock_time(photo.duration),
        "Place": photo.place and "{:.5f}, {:.5f}".format(*photo.place),
        "Rating": "★" * (photo.rating or 0),
        "Keywords": ", ".join(photo.keywords),
        "Folder": phrases.place(photo.path.parent),
        "State": ", ".join(filter(None, ("" if photo.online else "offline", "damaged" if photo.damaged else ""))),
    }
    return {name: str(value) for name, value in facts.items() if value}


class FactsPanel(QTextEdit):
    """Its text can be selected and copied, and is never taken as markup."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("Metadata")
        self.setFixedWidth(240)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(16)

    def show_photo(self, photo: Photo) -> None:
        self.clear()
        cursor, label, spaced = self.textCursor(), QTextCharFormat(), QTextBlockFormat()
        label.setFont(theme.font(0.9))
        label.setForeground(theme.GREY)
        spaced.setTopMargin(12)
        for name, value in facts_of(photo).items():
            if not cursor.atStart():
                cursor.insertBlock(spaced)
            cursor.insertText(name, label)
            cursor.insertBlock(QTextBlockFormat())
            cursor.insertText(value, QTextCharFormat())
        self.verticalScrollBar().setValue(0)
