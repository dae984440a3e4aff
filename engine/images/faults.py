"""What decoders raise, as reasons that are fit to show."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from inlier.engine.control import Cancelled
from inlier.engine.errors import InlierError, PassingFault, PastLimit, UnreadablePicture
from inlier.engine.images.raster import TOO_LARGE

NO_MEMORY = "there is not enough memory to decode it"
NOT_A_PICTURE = "it is not a picture, or its format is not supported"
# The decoders have no exception of their own for a sound file that they can't read.
_SAYS_UNSUPPORTED = re.compile(
    r"unsupported(?! operand)|not supported|not yet implemented|cannot handle|not available|no decod", re.IGNORECASE
)


def unsupported(what: str) -> UnreadablePicture:
    return UnreadablePicture(f"its format is not supported ({what})")


@contextmanager
def explaining_faults() -> Iterator[None]:
    try:
        yield
    except InlierError, Cancelled:
        raise
    except Image.DecompressionBombError as error:
        raise PastLimit(TOO_LARGE) from error
    except MemoryError as error:
        raise PassingFault(NO_MEMORY) from error
    except Exception as error:  # Decoders raise nearly anything on a broken file.
        # A garbled offset makes a seek invalid. Every other error of the system is no fault of the file.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise PassingFault(error.strerror) from error
        said = getattr(error, "strerror", None) or error
        said = error.args[0].decode() if error.args and isinstance(error.args[0], bytes) else said  # LibRaw's are bytes
        detail = " ".join(str(said).split())
        if isinstance(error, NotImplementedError) or _SAYS_UNSUPPORTED.search(detail):
            raise unsupported(detail) from error
        raise UnreadablePicture(f"it is damaged ({detail})") from error
