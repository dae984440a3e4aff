"""The worst answers, with their pictures."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from inlier.engine.api import read_picture
from inlier.engine.evaluation.suite import Answer
from inlier.engine.training.page import element, image

_SHOWN, _RESULTS, _MISSED = 40, 4, 2


def failure_sheet(answers: Sequence[Answer]) -> Iterator[str]:
    worst = sorted((answer for answer in answers if answer.badness), key=lambda answer: -answer.badness)[:_SHOWN]
    yield element("h2", "The worst answers" if worst else "No answer was wrong")
    for answer in worst:
        question = answer.question
        ranks = {path: rank for rank, path in enumerate(answer.ranked, 1)}
        missed = sorted(question.relevant - set(answer.ranked[:_RESULTS]))[:_MISSED]
        figures = [_figure(question.query, "query", "")]
        for path in (*answer.ranked[:_RESULTS], *missed):
            kind = "right" if path in question.relevant else "wrong"
            place = f"result {ranks[path]}" if path in ranks else "not among the results"
            figures.append(_figure(path, f"{place}, {kind}{', verified' * (path in answer.verified)}", kind))
        precision = f"average precision {answer.precision:.2f}" if question.relevant else "should match nothing"
        yield element("h3", f"{question.set}: {precision}") + f'<div class="row">{"".join(figures)}</div>'


def _figure(path: Path, caption: str, kind: str) -> str:
    file = io.BytesIO()
    Image.fromarray(read_picture(path, 320).pixels).save(file, "JPEG")
    note = element("figcaption", f"{caption}: {path.name}")
    return f'<figure class="{kind}">{image(file.getvalue(), "jpeg", path.name)}{note}</figure>'
