"""Questions and file choosers. None of them blocks: each calls back with the answer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from inlier.engine.api import EXTENSIONS, InlierError
from inlier.gui import words
from inlier.gui.widgets import Offer


def pictures_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))


def message_box(parent: QWidget | None, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Inlier")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def ask(parent: QWidget, question: str, *offers: Offer) -> None:
    box = message_box(parent, question)
    for text, handler in offers:
        box.addButton(text, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda _=False, run=handler: run())
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, lambda paths: then(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_pictures(parent: QWidget, then: Callable[[list[Path]], object]) -> None:
    dialog = _chooser(parent, "Search with a Picture", then)
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(EXTENSIONS))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([f"Pictures ({patterns})", "All files (*)"])
    dialog.open()


def choose_new_file(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, lambda paths: then(paths[0]))
    suffix = Path(name).suffix
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, suffix in EXTENSIONS)  # it would be refused anyway
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def refuse_to_replace_picture(path: Path) -> None:
    if path.exists() and path.resolve().suffix.lower() in EXTENSIONS:
        raise InlierError(f"{words.name(path)} exists, and Inlier never replaces a picture. Choose another name.")


def _chooser(parent: QWidget, title: str, then: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    dialog.finished.connect(dialog.deleteLater)
    return dialog
