"""The dialog that switches lookalikes and words on and off."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from inlier.engine.api import Network
from inlier.gui.pages.offers import NetworkOffer
from inlier.gui.state.networks import NetworksState
from inlier.gui.widgets.controls import Label
from inlier.gui.widgets.layout import column, row

_ABOUT = "Each needs a model, which is downloaded once and runs on this computer. Nothing about your photos is sent."


def show_networks(parent: QWidget, state: NetworksState) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Lookalikes and Words")
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    offers = [NetworkOffer(state, network, in_full=True) for network in Network]
    for offer in offers:  # or Return would start a download
        offer.button.setAutoDefault(False)
        offer.from_folder.setAutoDefault(False)
    column(row(Label(_ABOUT), margins=(14, 8)), *offers, row(close, margins=(14, 8)), on=dialog, margin=8)
    dialog.setMinimumWidth(640)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
