"""Which files hold pictures, and how large they may be."""

import re

from inlier.engine.results import Medium

PIXEL_LIMIT = 400_000_000
FRAME_PIXEL_LIMIT = 70_000_000  # twice an 8K frame
PAGE_LIMIT = 10_000
HOUR_LIMIT = 10  # the longest video tapes hold eight

RAW_EXTENSIONS = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos", ".mrw",
    ".nef", ".nrw", ".orf", ".ori", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f",
})  # fmt: skip
LAYERED_EXTENSIONS = frozenset({".psb", ".psd"})
HEIF_EXTENSIONS = frozenset({".heic", ".heif", ".hif"})
STILL_EXTENSIONS = RAW_EXTENSIONS | LAYERED_EXTENSIONS | HEIF_EXTENSIONS | {
    ".apng", ".avif", ".bmp", ".dib", ".gif", ".insp", ".j2c", ".j2k", ".jfif", ".jp2", ".jpc", ".jpe", ".jpeg", ".jpf",
    ".jpg", ".jps", ".jpx", ".jxl", ".mpo", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tga", ".tif", ".tiff", ".webp",
}  # fmt: skip
_VIDEO_EXTENSIONS = frozenset({
    ".3g2", ".3gp", ".avi", ".dv", ".flv", ".insv", ".m2t", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg",
    ".mts", ".mxf", ".ogv", ".vob", ".webm", ".wmv",
})  # fmt: skip
MEDIUM_OF_EXTENSION = {
    **dict.fromkeys(STILL_EXTENSIONS, Medium.PHOTOS),
    **dict.fromkeys(_VIDEO_EXTENSIONS, Medium.VIDEOS),
    ".pdf": Medium.PDFS,
}
EXTENSIONS = frozenset(MEDIUM_OF_EXTENSION)

# Files with any other extension, or with none, are opened to see what they are. These are too common for that, or
# are unfinished files, or a camera's small stand-ins for its videos.
NEVER_PICTURES = frozenset({
    ".aae", ".crdownload", ".css", ".csv", ".db", ".dll", ".doc", ".docx", ".dop", ".download", ".exe", ".flac", ".gpx",
    ".htm", ".html", ".ini", ".js", ".json", ".log", ".lrf", ".lrv", ".m4a", ".md", ".mka", ".mp3", ".part", ".partial",
    ".pp3", ".py", ".svg", ".thm", ".tmp", ".txt", ".wav", ".wma", ".xls", ".xlsx", ".xml", ".xmp", ".zip",
})  # fmt: skip

SIGNATURE_BYTES = 400
_SIGNATURES = {
    Medium.PHOTOS: re.compile(
        rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|II[*+U]\0|MM\0[*+]|IIR[OS]\x08|FUJIFILMCCD|8BPS\0"
        rb"|BM....\0\0\0\0....[\x28\x6c\x7c]\0\0\0|\0\0\0\x0c(jP  |JXL )\r\n|\xff\x4f\xff\x51"
        rb"|....ftyp(hei[cmsx]|hev[cx]|mif[12]|msf1|avi[fs]|crx )",
        re.DOTALL,
    ),
    Medium.PDFS: re.compile(rb"%PDF-"),
    Medium.VIDEOS: re.compile(
        rb"....ftyp(?!M4[ABP])|RIFF....AVI |\x1a\x45\xdf\xa3|\0\0\x01\xba|FLV\x01"
        rb"|G[\0@-_].{186}G.{187}G|....G[\0@-_].{190}G.{191}G",  # the packets of a transport stream, and of AVCHD
        re.DOTALL,
    ),
}


def medium_of_start(start: bytes) -> Medium | None:
    """Tell what a file is from its first SIGNATURE_BYTES. Formats without a telling signature give None."""
    return next((medium for medium, signature in _SIGNATURES.items() if signature.match(start)), None)
