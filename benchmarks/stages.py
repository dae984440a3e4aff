"""What each stage of the search adds to a suite's mean average precision.

python benchmarks/stages.py SUITE.json LIBRARY
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from inlier.engine.api import Library
from inlier.engine.evaluation.pictures import answer_of
from inlier.engine.evaluation.suite import DEPTH, Answer, read_suite, summarise
from inlier.engine.search.candidates import shortlist
from inlier.engine.search.pipeline import SOURCES
from inlier.engine.search.query import PictureQuery

if __name__ == "__main__":
    suite, answers = read_suite(Path(sys.argv[1])), defaultdict(list)
    with Library(sys.argv[2]) as library:
        library.index(*suite.folders)
        paths = {photo.picture: photo.path for photo in library.photos()}
        for question in (question for question in suite.questions if question.relevant):
            verified = answer_of(question, library.search(question.query, top=DEPTH))
            query, index = PictureQuery.read(question.query, library.model.extractor), library._index.current()
            with library._store.reading() as reader:
                sources = [source(query, reader, index) for source in SOURCES]
                found = shortlist(reader, sources, library.model.ranker.shortlist, DEPTH)
            stages = {
                "Dense vector alone": found.evidence["texture"] + found.evidence["colour likeness"],
                "Words alone": found.evidence["words"],
                "Both, by learned weights": found.odds,
            }
            for stage, scores in stages.items():
                ranked = [paths[picture] for picture in found.pictures[np.argsort(-scores)]]
                answers[stage].append(Answer(question, [path for path in ranked if path not in question.ignore]))
            answers["With verification"].append(verified)
    for stage, given in answers.items():
        print(f"| {stage} | {summarise(given)['overall']['mAP']:.3f} |")
