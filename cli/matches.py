"""Photos and matches, as the commands print them."""

from typing import Any

from inlier.engine.api import Comparison, Lookup, Match, Photo


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    names = "verdict", "reason", "doubt", "verified", "mirrored", "negative", "inliers", "page", "time"
    return {name: getattr(comparison, name) for name in names} | {
        "relation": comparison.relation and vars(comparison.relation),
        "query_page": comparison.query_position.page,
        "query_time": comparison.query_position.time,
    }


def photo_json(photo: Photo) -> dict[str, Any]:
    names = "width", "height", "online", "damaged", "taken", "camera", "place", "caption", "keywords", "rating"
    return {"path": str(photo.path)} | {name: getattr(photo, name) for name in ("page", "time", *names)}


def match_json(found: Match) -> dict[str, Any]:
    judged = {"path": str(found.path), "score": round(found.score, 5), "decision": found.decision}
    return judged | comparison_json(found) | photo_json(found.photo)


def lookup_json(lookup: Lookup) -> dict[str, Any]:
    results = lookup.results
    if results is None:
        return {"query": lookup.query, "error": lookup.error}
    return {
        "query": lookup.query,
        "seconds": round(results.seconds, 4),
        "outcome": lookup.outcome,
        "confirmed_none": results.confirmed_none,
        "searched": results.searched,
        "unfinished": results.unfinished,
        "little_detail": results.little_detail,
        "place": results.place,
        "coverage": results.coverage and vars(results.coverage),
        "matches": [match_json(found) for found in results.matches],
    }


def where(photo: Photo) -> str:
    return str(photo.path) if photo.is_still else f"{photo.path}, {photo.position}"
