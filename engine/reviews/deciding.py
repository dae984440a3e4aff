"""The user's word about matches: recording it, and laying it over what a search has found."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from inlier.engine.errors import InlierError
from inlier.engine.matching.verdict import Finding
from inlier.engine.results import Decision, Match, Photo, Reason, Results
from inlier.engine.reviews.lookup import Lookup
from inlier.engine.search.comparison import unverified
from inlier.engine.search.results import as_match
from inlier.engine.store import photos, pins, reviews
from inlier.engine.store.changes import Change, Editor, deciding
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.reviews import NO_PHOTO, Decisions

_BEFORE_LOOKALIKES = 0.9999  # a score below that of any verified match


def decide(store: Store, results: Results, photo: Photo | None, decision: Decision | None) -> Change:
    if not results.query_key:
        raise InlierError("Only the results of a search with a picture can be decided on.")
    if decision and (photo is None) != (decision is Decision.NONE):
        raise ValueError("Every decision but NONE is about a photo")
    with deciding(store) as editor:
        if photo:
            if decision and decision.is_match:
                _take_back(editor, results, {Decision.NONE})
            reviews.decide(editor, results.query_key, pins.pin_of(editor, photo), decision)
        elif decision:
            _confirm_none(editor, results)
        else:
            _take_back(editor, results, set(Decision))
    return editor.change


def _confirm_none(editor: Editor, results: Results) -> None:
    """It covers the candidates that were on offer, so one that turns up later needs a look."""
    _take_back(editor, results, {Decision.ACCEPTED, Decision.ASSIGNED})
    offered = [match for match in Lookup("", results).candidates if match.decision is not Decision.REJECTED]
    for pin in (NO_PHOTO, *(pins.pin_of(editor, each.photo) for each in offered if each.reason is not Reason.ASSIGNED)):
        reviews.decide(editor, results.query_key, pin, Decision.NONE)


def _take_back(editor: Editor, results: Results, kinds: set[Decision]) -> None:
    for pin, decision in reviews.decisions_about(editor, results.query_key).items():
        if decision in kinds:
            reviews.decide(editor, results.query_key, pin, None)


def as_decided(store: Store, results: Results, top: int, search: Callable[[int], Results]) -> Results:
    """Apply the decisions to a search. If rejected photos took the places of other matches, `search` gives more."""
    with store.reading() as reader:
        decisions = reviews.decisions_about(reader, results.query_key)
    if not decisions:
        return results
    if all(match.verified for match in results.matches) and Decision.REJECTED in decisions.values():
        results = search(top + len(decisions))
    with store.reading() as reader:
        results = with_decisions(reader, results, decisions)
    return replace(results, matches=results.matches[:top])


def with_decisions(reader: Reader, results: Results, decisions: Decisions) -> Results:
    """Mark the matches that were decided on. Add the photos that were chosen or rejected, if the search missed them."""
    if not decisions:
        return results
    by_content = {photos.content_with(reader, pin.hash): decision for pin, decision in decisions.items()}
    matches = [_marked(match, by_content.get(match.photo.content)) for match in results.matches]
    listed = {match.photo.content for match in matches}
    for pin, decision in decisions.items():
        photo = pins.photo_at(reader, pin) if pin.path and decision is not Decision.NONE else None
        if photo and photo.content not in listed:
            matches.append(_marked(as_match(unverified(Finding(reason=Reason.ASSIGNED)), photo, 0), decision))
    matches.sort(key=lambda match: (-match.score, match.decision is Decision.REJECTED))
    return replace(results, matches=tuple(matches), confirmed_none=NO_PHOTO in decisions)


def _marked(match: Match, decision: Decision | None) -> Match:
    if decision is Decision.REJECTED:
        lines = np.concatenate([match.inlier_lines, match.rejected_lines])
        refused = unverified(Finding(reason=Reason.REJECTED), lines)
        match = as_match(refused, match.photo, _BEFORE_LOOKALIKES, match.query_position)
    elif decision and decision.is_match:
        match = replace(match, score=max(match.score, _BEFORE_LOOKALIKES))
    return replace(match, decision=decision) if decision else match
