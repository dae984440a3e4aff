"""Inlier's public names. Importing them loads no kernels and no decoders."""

from inlier.engine.cdvs.lengths import DESCRIPTOR_EXTENSION, DESCRIPTOR_SIZES, is_descriptor
from inlier.engine.control import Cancelled, Control
from inlier.engine.disk import is_at_hand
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
from inlier.engine.library import Library, repair
from inlier.engine.networks.catalogue import download_size
from inlier.engine.paths import default_location, printable
from inlier.engine.report import group_as_json, is_table, write_csv, write_groups_csv, write_photos_csv
from inlier.engine.results import (
    Advice,
    Album,
    Comparison,
    CopyReport,
    Coverage,
    Decision,
    Description,
    Doubt,
    DuplicateGroup,
    Enabled,
    Excerpt,
    Factor,
    Folder,
    FolderRule,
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
    ReviewSummary,
    Role,
    Skipped,
    Source,
    Stage,
    Status,
    Topic,
    Trashed,
    Verdict,
    clock_time,
    source_at,
)
from inlier.engine.reviews.lookup import Lookup, Outcome
from inlier.engine.reviews.review import Review
from inlier.engine.search.names import Terms
from inlier.engine.standalone import advise, describe, descriptor, match, read_picture, seconds_to_fill
from inlier.engine.store.changes import Change
from inlier.engine.store.connection import is_library
from inlier.engine.store.named import LONGEST_NAME
from inlier.engine.store.photo_list import PhotoList

__all__ = [
    "DESCRIPTOR_EXTENSION", "DESCRIPTOR_SIZES", "EXTENSIONS", "LONGEST_NAME", "STILL_EXTENSIONS", "Advice", "Album",
    "BadDescriptor", "Cancelled", "Change", "Comparison", "Control", "CopyReport", "Coverage", "Decision",
    "Description", "Doubt", "DuplicateGroup", "Enabled", "Excerpt", "Factor", "Folder", "FolderRule", "IndexReport",
    "InlierError", "Library", "LibraryBusy", "LibraryDamaged", "LibraryError", "Lookup", "Match", "Medium", "Member",
    "Network", "NetworkUnavailable", "OnProgress", "Outcome", "Photo", "PhotoList", "PhotoTopics", "Position",
    "Progress", "Reason", "Region", "Relation", "RepairReport", "Results", "Review", "ReviewSummary", "Role", "Skipped",
    "Source", "Stage", "Status", "Terms", "Topic", "Trashed", "UnreadablePicture", "UnsafeRemoval", "Verdict", "advise",
    "clock_time", "default_location", "describe", "descriptor", "download_size", "group_as_json", "is_at_hand",
    "is_descriptor", "is_library", "is_table", "match", "pictures_in", "printable", "read_picture", "repair",
    "seconds_to_fill", "source_at", "write_csv", "write_groups_csv", "write_photos_csv",
]  # fmt: skip
