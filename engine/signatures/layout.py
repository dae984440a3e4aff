"""How visual words and dense vectors are stored. It stands apart so that reading them needs no kernels."""

import numpy as np

TEXTURE, COLOUR = 192, 64  # signed bytes of a dense vector
DIMENSIONS = TEXTURE + COLOUR
BITS = 64  # of a word's residual
WORD = np.dtype([("residual", "<u8"), ("word", "<u2"), ("angle", "u1")])
