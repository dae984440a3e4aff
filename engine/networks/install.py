"""Getting a network ready, once: fetching or finding its files, checking them, and converting them."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from inlier.engine.control import Cancelled, Control
from inlier.engine.digest import digest_of
from inlier.engine.errors import NetworkUnavailable
from inlier.engine.networks import dinov2, siglip
from inlier.engine.networks.catalogue import PUBLISHED, WEIGHTS, basis_of, home, is_installed, published_basis
from inlier.engine.networks.checkpoint import Checkpoint
from inlier.engine.networks.download import download
from inlier.engine.networks.runtime import Encoder
from inlier.engine.results import Network, OnProgress, Progress, Stage
from inlier.engine.waiting import holding

_ARCHITECTURES = {Network.LOOKALIKES: dinov2, Network.WORDS: siglip}
_CONVERTED_SHARE = 0.3  # of the download's size


def install(network: Network, source: Path | None, control: Control, on_progress: OnProgress) -> str:
    """Take a network from a folder, or with None from the hub, unless it is here already. Return its basis."""
    basis = _basis_in(source, network) if source else published_basis(network)
    with _explaining_errors(), holding(home() / f"{network}.lock", control, on_progress):
        if _is_sound(basis):
            return basis
        downloads = home() / f"{network}.download"
        if not source:
            downloads.mkdir(exist_ok=True)
            _require_room(network, downloads)
            download(PUBLISHED[network], downloads, control, on_progress)
        _convert(network, source or downloads, home() / basis, control, on_progress)
        shutil.rmtree(downloads, ignore_errors=True)
    return basis


def _basis_in(folder: Path, network: Network) -> str:
    """Other weights of the same architecture will do. Those of the published size must be the published ones."""
    published = PUBLISHED[network]
    if missing := [name for name in published.files if not (folder / name).is_file()]:
        raise NetworkUnavailable(f"{folder} has no {missing[0]}. It should hold the files of {published.repository}.")
    weights, pinned = folder / WEIGHTS, published.files[WEIGHTS]
    sha256 = digest_of(weights).hex()
    if weights.stat().st_size == pinned.size and sha256 != pinned.sha256:
        raise NetworkUnavailable(f"{weights} is damaged: it is not as {published.repository} has it. Copy it again.")
    return basis_of(network, sha256)


def _is_sound(basis: str) -> bool:
    with suppress(NetworkUnavailable):
        if is_installed(basis):
            _try_out(home() / basis)
            return True
    return False


def _try_out(folder: Path) -> None:
    encoder = Encoder(folder)
    vector = encoder.picture(np.zeros((1, 1, 3), np.uint8))
    if not np.isfinite(vector @ encoder.text("a") if encoder.manifest.tokens else vector).all():
        raise ValueError("it gives no numbers")


def _require_room(network: Network, downloads: Path) -> None:
    needed = (1 + _CONVERTED_SHARE) * PUBLISHED[network].size - sum(file.stat().st_size for file in downloads.iterdir())
    if (free := shutil.disk_usage(downloads).free) < needed:
        raise NetworkUnavailable(
            f"The model needs {needed / 1e6:,.0f} MB free on the disk of {home()}. There are {free / 1e6:,.0f} MB."
        )


def _convert(network: Network, source: Path, target: Path, control: Control, on_progress: OnProgress) -> None:
    architecture, unfinished = _ARCHITECTURES[network], home() / f"{network}.converting"
    size = (source / WEIGHTS).stat().st_size

    def note(done: int) -> None:
        control.checkpoint()
        on_progress(Progress(Stage.CONVERTING, done, size))

    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    try:
        checkpoint = Checkpoint(source, note)
        if (found := checkpoint.config["model_type"]) != architecture.MODEL_TYPE:
            raise ValueError(f"it is a {found}")
        architecture.convert(checkpoint, unfinished).write(unfinished)
        _try_out(unfinished)
        shutil.rmtree(target, ignore_errors=True)
        unfinished.rename(target)
    except Cancelled, MemoryError, OSError:
        raise
    except Exception as error:  # safetensors and onnxruntime have errors of their own, with no common base.
        raise NetworkUnavailable(
            f"The model in {source} is damaged, or is not like {PUBLISHED[network].repository} ({error})."
        ) from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Mend that"
        raise NetworkUnavailable(
            f"The model can't be set up in {home()}: {error.strerror or error}. {remedy}, and try again."
        ) from error
