"""Inlier's public names. Importing them loads no kernels and no decoders."""

from inlier.engine.cdvs.lengths import DESCRIPTOR_EXTENSION, DESCRIPTOR_SIZES, is_descriptor
from inlier.engine.control import Cancelled, Control
from inlier.engine.errors import (
    BadDescriptor,
    InlierError,
    LibraryBusy,
    LibraryDamaged,
    LibraryError,
    NetworkUnavailable,
    UnreadablePicture,
    UnsafeRemoval,
)
from inlier.engine.images.formats import EXTENSIONS, STILL_EXTENSIONS
from inlier.engine.indexing.scanning import pictures_in
from inlier.engine.library import Library, describe, descriptor, match, read_picture, repair, seconds_to_fill
from inlier.engine.networks.catalogue import download_size
from inlier.engine.paths import default_location, printable
from inlier.engine.report import group_as_json, is_table, write_csv, write_groups_csv
from inlier.engine.results import (
    Comparison,
    Coverage,
    Description,
    Doubt,
    DuplicateGroup,
    Enabled,
    Excerpt,
    Factor,
    Folder,
    IndexReport,
    Match,
    Medium,
    Member,
    Network,
    OnProgress,
    Photo,
    PhotoTopics,
    Position,
    Progress,
    Reason,
    Region,
    Relation,
    RepairReport,
    Results,
    Role,
    Skipped,
    Source,
    Stage,
    Status,
    Topic,
    Verdict,
    clock_time,
    source_at,
)
from inlier.engine.reviews.lookup import Lookup, Outcome
from inlier.engine.reviews.review import Review
from inlier.engine.search.names import Terms
from inlier.engine.store.connection import is_library
from inlier.engine.store.photo_list import PhotoList

__all__ = [
    "DESCRIPTOR_EXTENSION", "DESCRIPTOR_SIZES", "EXTENSIONS", "STILL_EXTENSIONS", "BadDescriptor", "Cancelled",
    "Comparison", "Control", "Coverage", "Description", "Doubt", "DuplicateGroup", "Enabled", "Excerpt", "Factor",
    "Folder", "IndexReport", "InlierError", "Library", "LibraryBusy", "LibraryDamaged", "LibraryError", "Lookup",
    "Match", "Medium", "Member", "Network", "NetworkUnavailable", "OnProgress", "Outcome", "Photo", "PhotoList",
    "PhotoTopics", "Position", "Progress", "Reason", "Region", "Relation", "RepairReport", "Results", "Review", "Role",
    "Skipped", "Source", "Stage", "Status", "Terms", "Topic", "UnreadablePicture", "UnsafeRemoval", "Verdict",
    "clock_time", "default_location", "describe", "descriptor", "download_size", "group_as_json", "is_descriptor",
    "is_library", "is_table", "match", "pictures_in", "printable", "read_picture", "repair", "seconds_to_fill",
    "source_at", "write_csv", "write_groups_csv",
]  # fmt: skip
