"""Running every kernel of a search once, on a made-up picture."""

import cv2

from inlier.engine.analysis import made_up_picture
from inlier.engine.cdvs.features import Features
from inlier.engine.matching.screening import rough_weight
from inlier.engine.model import Model
from inlier.engine.search.query import Query
from inlier.engine.search.segment import build_segment
from inlier.engine.search.trial import Trial
from inlier.engine.search.words import score_words


def warm_up(model: Model) -> None:
    noise = made_up_picture().pixels
    query = Query(cv2.imencode(".png", noise)[1].tobytes(), model)
    words = model.vocabulary.quantise(query.analysis.extraction)
    score_words(words, [build_segment(lambda: [(1, words.tobytes())])])
    assert len(query.analysis.dense)
    stored = Features.from_bytes(query.analysis.features.to_bytes())
    rough_weight(query.views[0].sieve, stored, model.vocabulary.branches_of(words[:, 0]))
    Trial.best_of(query.views, query.analysis.features, lambda: noise).decide()
