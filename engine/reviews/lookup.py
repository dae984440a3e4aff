"""The outcome of looking up one picture: is it in the library, or not?"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from inlier.engine.results import Decision, Doubt, Match, Reason, Results

_WORTH_A_LOOK = 0.5  # the score at which an unverified result is as likely right as wrong
_LOOKALIKES_OFFERED = 3


class Outcome(StrEnum):
    MATCHED = "matched"
    NEEDS_A_LOOK = "needs a look"
    NOT_FOUND = "not found"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Lookup:
    query: str  # a path, or what to call a pasted picture
    results: Results | None = None
    error: str | None = None

    @cached_property
    def outcome(self) -> Outcome:
        if self.results is None:
            return Outcome.UNREADABLE
        if self.chosen or (self.candidate and not self._doubt):
            return Outcome.MATCHED
        is_open = self.candidate or (self.caveat and not self.results.confirmed_none)
        return Outcome.NEEDS_A_LOOK if is_open else Outcome.NOT_FOUND

    @cached_property
    def is_decided(self) -> bool:
        """Whether the outcome is the user's."""
        return bool(self.chosen) or (self.outcome is Outcome.NOT_FOUND and self._was_refused)

    @property
    def note(self) -> str:
        """Say what is in doubt, and give the caveat."""
        return " ".join(filter(None, ["" if self.chosen else self._doubt, self.caveat]))

    @property
    def chosen(self) -> list[Match]:
        """The results that the user has accepted or assigned."""
        return [match for match in self._all if match.decision and match.decision.is_match]

    @property
    def candidate(self) -> Match | None:
        """The best result that awaits a decision, if it is worth one."""
        undecided = [match for match in self._all if not match.decision]
        if likely := next((match for match in undecided if match.verified or match.doubt), None):
            return likely
        best = undecided[0] if undecided and not self._was_refused else None
        return best if best and best.reason is Reason.LOOKALIKE and best.score > _WORTH_A_LOOK else None

    @property
    def candidates(self) -> list[Match]:
        """What a review offers to choose from: all but the fainter lookalikes."""
        lookalikes = [match for match in self._all if not (match.verified or match.doubt or match.decision)]
        refused = sum(not match.verified and match.decision is Decision.NONE for match in self._all)
        unlisted = set(lookalikes[max(_LOOKALIKES_OFFERED - refused, 0) :]) - {self.candidate}
        return [match for match in self._all if match not in unlisted]

    @property
    def matches(self) -> list[Match]:
        """Those that the user chose, then the verified ones or else the one that needs a look, then the rejected."""
        verified = [match for match in self._all if match.verified and not match.decision]
        in_doubt = [self.candidate] if self.candidate and not (verified or self.chosen) else []
        refused = [
            match
            for match in self._all
            if match.decision is Decision.REJECTED or (match.decision is Decision.NONE and match.verified)
        ]
        return [*self.chosen, *verified, *in_doubt, *refused]

    @property
    def _all(self) -> tuple[Match, ...]:
        return self.results.matches if self.results else ()

    @property
    def _was_refused(self) -> bool:
        is_any_rejected = any(match.decision is Decision.REJECTED for match in self._all)
        return is_any_rejected or bool(self.results and self.results.confirmed_none)

    @property
    def _doubt(self) -> str:
        """Say what is in doubt about the candidate. That a sure match may even be the same photo needs no look."""
        best = self.candidate
        if best is None or self.results is None:
            return ""
        if self.results.confirmed_none:
            return "It has turned up since you said that none matches."
        if best.verified and best.doubt in (None, Doubt.SAME_PHOTO):
            return "You rejected another match." if self._was_refused else ""
        return f"{(best.doubt or Doubt.SAME_SUBJECT).capitalize()}."

    @property
    def caveat(self) -> str:
        """Say why the search itself may not be the whole truth."""
        if self.results is None:
            return self.error or ""
        if self.results.unfinished:
            return "Indexing is unfinished, so some photos were not searched."
        if not self.results.searched:
            return "The library has no photos yet."
        if self.results.little_detail:
            return "There is too little detail to find anything but copies of the whole picture."
        return ""
