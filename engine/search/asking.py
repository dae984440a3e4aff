"""The entry points that take either a picture or a descriptor file."""

import time

from inlier.engine.analysis import Analysis
from inlier.engine.cdvs.bitstream import Descriptor
from inlier.engine.errors import InlierError
from inlier.engine.images.decode import Source
from inlier.engine.library.control import Control
from inlier.engine.library.record import Record
from inlier.engine.model import Model
from inlier.engine.results import Comparison, Description, Region, Results
from inlier.engine.search import descriptor_files as files
from inlier.engine.search.comparison import Placed
from inlier.engine.search.description import description_of
from inlier.engine.search.index import Index
from inlier.engine.search.query import Query
from inlier.engine.search.ranking import Search
from inlier.engine.search.trial import compare


def search(
    source: Source, region: Region | None, top: int, model: Model, record: Record, index: Index, control: Control
) -> Results:
    """The caller holds a snapshot."""
    started = time.perf_counter()
    if descriptor := files.read_descriptor(source, model):
        if region:
            raise InlierError("A descriptor file can only be searched whole.")
        return files.search_by_file(descriptor, model, record, control, top, started)
    return Search(Query(source, model, region), record, index, control).run(top, started)


def describe(source: Source, model: Model) -> Description:
    descriptor = files.read_descriptor(source, model)
    return files.description_of_file(descriptor) if descriptor else description_of(Query(source, model))


def match(a: Source, b: Source, model: Model) -> Comparison:
    first, second = (files.read_descriptor(source, model) or Query(source, model) for source in (a, b))
    if isinstance(first, Query) and isinstance(second, Query):
        return compare(first, second)
    shorter = min(
        (side.length for side in (first, second) if isinstance(side, Descriptor)), key=lambda each: each.budget
    )
    return files.compare_files(_placed(first), _placed(second), shorter, model)


def _placed(side: Descriptor | Query) -> Placed:
    if isinstance(side, Descriptor):
        return files.placed(side)
    return Placed.on(Analysis(side.picture, side.model).features, (side.picture.width, side.picture.height))
