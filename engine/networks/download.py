"""Fetching a network's files from the hub. Nothing else in Inlier opens a connection.

huggingface_hub's own download can neither be cancelled nor resumed, so only its addresses and its client are used.
"""

from collections.abc import Callable
from pathlib import Path

from huggingface_hub import get_session, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import httpx

from inlier.engine.control import Control
from inlier.engine.digest import digest_of
from inlier.engine.errors import NetworkUnavailable
from inlier.engine.networks.catalogue import Published
from inlier.engine.results import OnProgress, Progress, Stage

_PATIENCE = 20  # seconds without a byte; cancelling may have to wait this long
_GOES_ON = "Try again later: the download goes on where it stopped."


def download(published: Published, folder: Path, control: Control, on_progress: OnProgress) -> None:
    """Complete the files in `folder`, and check each against its hash."""
    done = 0

    def note(size: int) -> None:
        control.checkpoint()
        on_progress(Progress(Stage.DOWNLOADING, done + size, published.size))

    for name, pinned in published.files.items():
        file, url = folder / name, hf_hub_url(published.repository, name, revision=published.revision)
        file.touch()
        note(file.stat().st_size)
        _complete(url, file, pinned.size, note)
        if digest_of(file).hex() != pinned.sha256:
            file.unlink()
            raise NetworkUnavailable(f"The download of {name} arrived damaged, and has been dropped. Try again.")
        done += pinned.size


def _complete(url: str, file: Path, size: int, note: Callable[[int], None]) -> None:
    """Long downloads break off now and then, so ask again for as long as each attempt brings more."""
    while (had := file.stat().st_size) < size:
        try:
            _fetch_rest(url, file, size, note)
        except NetworkUnavailable:
            if file.stat().st_size <= had:
                raise


def _fetch_rest(url: str, file: Path, size: int, note: Callable[[int], None]) -> None:
    try:
        client, host = get_session(), httpx.URL(url).host
    except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
        raise NetworkUnavailable(
            f"This computer's settings for a proxy, for certificates or for the hub can't be used ({error}). "
            "Check HTTPS_PROXY, ALL_PROXY, SSL_CERT_FILE and HF_ENDPOINT, or take the model from a folder."
        ) from error
    have = file.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    try:
        with client.stream("GET", url, headers=headers, timeout=_PATIENCE) as response:
            if not response.is_success:
                answer = f"{response.status_code} {response.reason_phrase}"
                raise NetworkUnavailable(f"{host}, or a proxy before it, answered {answer}. {_GOES_ON}")
            have = have if response.status_code == httpx.codes.PARTIAL_CONTENT else 0
            if not _is_the_file(response, size - have):
                raise NetworkUnavailable(
                    f"Something else came in place of the model from {host}, such as a proxy's or a Wi-Fi's own page. "
                    f"Check that a browser reaches it. {_GOES_ON}"
                )
            with file.open("ab" if have else "wb") as stream:
                for chunk in response.iter_bytes():
                    stream.write(chunk)
                    note(stream.tell())
                    if stream.tell() > size:  # it can't pass its check, and may be endless
                        break
    except (httpx.HTTPError, OfflineModeIsEnabled) as error:
        raise NetworkUnavailable(f"The model could not be fetched from {host} ({error}). {_GOES_ON}") from error
    if file.stat().st_size < size:
        raise NetworkUnavailable(f"The connection to {host} broke off. {_GOES_ON}")


def _is_the_file(response: httpx.Response, size: int) -> bool:
    """An error page must not replace the part that has already arrived."""
    is_page = response.headers.get("Content-Type", "").startswith("text/html")
    return not is_page and response.headers.get("Content-Length", str(size)) == str(size)
