"""How many threads the decoders use."""

import os

import pillow_heif
from PIL import AvifImagePlugin

COUNT = min(os.cpu_count() or 1, 8)  # each of a video's threads holds a frame


def use_one_thread() -> None:
    """Keep the decoders to one thread, in a process that is one of many."""
    global COUNT
    COUNT = pillow_heif.options.DECODE_THREADS = AvifImagePlugin.DEFAULT_MAX_THREADS = 1
