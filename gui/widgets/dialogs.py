"""Questions and file choosers. None of them blocks: each calls back with the answer."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QListWidget, QMessageBox, QWidget

from inlier.engine.api import DESCRIPTOR_EXTENSION, EXTENSIONS, LONGEST_NAME
from inlier.gui.widgets.controls import Choice, Label, Offer
from inlier.gui.widgets.layout import column
from inlier.gui.widgets.lines import LineList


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


def ask_about_files(parent: QWidget, question: str, files: Sequence[str], offer: Offer) -> None:
    """Ask a question that Return cancels, with the files a click away."""
    listed = LineList("Every file")
    listed.hide()

    def list_them() -> None:
        listed.show_lines(files)
        listed.show()
        button.hide()
        dialog.resize(dialog.width(), dialog.height() + 200)

    dialog = Form(parent, *offer, Label(question), listed, wary=True)
    button = dialog.buttons.addButton("List Every File", QDialogButtonBox.ButtonRole.HelpRole)
    button.clicked.connect(list_them)
    dialog.setMinimumWidth(520)
    dialog.open()
    dialog.cancel.setDefault(True)
    dialog.cancel.setFocus()


def pick(
    parent: QWidget, verb: str, text: str, options: Sequence[str], usual: int, then: Callable[[int], object]
) -> None:
    choice = Choice(verb.rstrip("…"), options)
    choice.setCurrentIndex(usual)
    form(parent, verb, lambda: then(choice.currentIndex()), Label(text), choice).setFixedWidth(420)


def ask_name(
    parent: QWidget, verb: str, text: str, usual: str, then: Callable[[str], object], known: Sequence[str] = ()
) -> None:
    """Ask for a name, which may be one of those `known`."""
    field = QLineEdit(usual, maxLength=LONGEST_NAME)
    field.setAccessibleName("Name")
    field.selectAll()
    names = QListWidget()
    names.setAccessibleName("Names in use")
    names.addItems(list(known))
    names.currentTextChanged.connect(field.setText)
    dialog = form(parent, verb, lambda: then(field.text()), Label(text), field, *([names] if known else []))
    dialog.setFixedWidth(420)
    field.textChanged.connect(lambda name: dialog.confirm.setEnabled(bool(name.strip())))
    dialog.confirm.setEnabled(bool(usual))
    field.setFocus()


class Form(QDialog):
    """Some controls, above Cancel and a button that acts."""

    def __init__(
        self, parent: QWidget, verb: str, then: Callable[[], object], *parts: QWidget, wary: bool = False
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(verb.rstrip("…"))
        self.buttons = buttons = QDialogButtonBox()
        self.cancel = buttons.addButton(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setObjectName("" if wary else "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column(*parts, buttons, on=self, margin=20, gap=14)
        self.accepted.connect(then)
        self.finished.connect(self.deleteLater)


def form(parent: QWidget, verb: str, then: Callable[[], object], *parts: QWidget) -> Form:
    dialog = Form(parent, verb, then, *parts)
    dialog.open()
    return dialog


def choose_program(parent: QWidget, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, "Choose a Program", lambda paths: then(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    folders = {"darwin": "/Applications", "win32": os.environ.get("PROGRAMFILES", "")}
    dialog.setDirectory(folders.get(sys.platform, "/usr/share/applications"))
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
