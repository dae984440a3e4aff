"""How a feature's visual word is stored. Apart from the vocabulary, so that reading it needs no kernels."""

import numpy as np

BITS = 64
WORD = np.dtype([("residual", "<u8"), ("word", "<u2"), ("angle", "u1")])
