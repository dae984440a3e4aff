"""Running every kernel of a search once, on a made-up picture."""

import cv2

from inlier.engine.analysis import made_up_picture
from inlier.engine.cdvs.features import Features
from inlier.engine.index.inverted_file import build_inverted_file
from inlier.engine.index.match_kernel import score_words
from inlier.engine.matching.judge import Look
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.screening import rough_weight
from inlier.engine.model.extractor import Extractor
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.verification import binned_by_branch


def warm_up(extractor: Extractor) -> None:
    query = PictureQuery.read(cv2.imencode(".png", made_up_picture().pixels)[1].tobytes(), extractor)
    analysis, view = query.analysis, query.views[0]
    score_words(analysis.words, [build_inverted_file(lambda: [(1, analysis.words.tobytes())])])
    assert len(analysis.dense)
    stored = Features.from_bytes(analysis.features.to_bytes())
    rough_weight(binned_by_branch(query, view), stored, extractor.vocabulary.branches_of(analysis.words[:, 0]))
    (pair,) = Pair.fitted([view], view)
    pair.evidence(Look.THUMBNAIL)
