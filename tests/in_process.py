"""A stand-in for the pool of workers that starts no process."""

from contextlib import nullcontext
from functools import cache

from inlier.engine.indexing.worker import Worker
from inlier.engine.model.file import library_model


class InProcessWorkers:
    resting = staticmethod(nullcontext)

    def __init__(self, count, model, _lock):
        self.count = count
        self._worker = cache(lambda: Worker(library_model(model, own_ranker=False).extractor, nullcontext()))

    def ask(self, request):
        return self._worker().answer(request)

    def stop(self):
        pass

    close = stop
