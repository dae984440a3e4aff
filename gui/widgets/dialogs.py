"""Questions and file choosers. None of them blocks: each calls back with the answer."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from inlier.engine.api import DESCRIPTOR_EXTENSION, EXTENSIONS
from inlier.gui.widgets.controls import Choice, Label, Offer
from inlier.gui.widgets.layout import column


def pictures_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))


def message_box(parent: QWidget | None, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Inlier")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def ask(parent: QWidget, question: str, *offers: Offer, wary: bool = False) -> None:
    """Ask a question, with a button for each offer. If `wary`, Return cancels."""
    box = message_box(parent, question)
    for text, handler in offers:
        box.addButton(text, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda _=False, run=handler: run())
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    if wary:
        box.setDefaultButton(cancel)
    box.open()


def pick(
    parent: QWidget, verb: str, text: str, options: Sequence[str], usual: int, then: Callable[[int], object]
) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(verb.rstrip("…"))
    choice = Choice(dialog.windowTitle(), options)
    choice.setCurrentIndex(usual)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setObjectName("primary")
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    column(Label(text), choice, buttons, on=dialog, margin=20, gap=16).setFixedWidth(420)
    dialog.accepted.connect(lambda: then(choice.currentIndex()))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, lambda paths: then(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_pictures(parent: QWidget, then: Callable[[list[Path]], object]) -> None:
    dialog = _chooser(parent, "Search with a Picture", then)
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted({*EXTENSIONS, DESCRIPTOR_EXTENSION}))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setNameFilters([f"Pictures, PDFs, videos and descriptors ({patterns})", "All files (*)"])
    dialog.open()


def choose_new_file(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, lambda paths: then(paths[0]))
    suffix = Path(name).suffix
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, suffix in EXTENSIONS)  # it would be refused anyway
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def _chooser(parent: QWidget, title: str, then: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    dialog.finished.connect(dialog.deleteLater)
    return dialog
