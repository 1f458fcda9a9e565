"""The profile's part of a context. Its share is held back while the matches are packed, and it then fills the rest."""

from collections.abc import Sequence

from recallq_workers.ranking.findings import Candidate
from recallq_workers.ranking.packing.candidates import Offer, Sources
from recallq_workers.ranking.packing.pieces import Piece
from recallq_workers.ranking.packing.select import Selection
from recallq_workers.ranking.profile.lines import Line, in_time


class ProfilePart:
    def __init__(self, selection: Selection, sources: Sources, lines: Sequence[Line], share: float) -> None:
        """`share` is in the budget's units."""
        self._selection = selection
        reached = list(lines)
        for line in reached:
            if line.later and line.later not in reached:
                reached.append(line.later)
        shown = sources.show([Candidate(line.item, 0.0, [], {}) for line in reached]) if lines else {}
        pieces = {
            line: Piece(Offer(line.item, shown[line.item.id].model_copy(update={"profile": True})), *line.span)
            for line in reached
            if line.item.id in shown
        }
        for line, piece in pieces.items():
            piece.needs = [pieces[line.later]] if line.later in pieces else []
        self._pieces = {line: pieces[line] for line in lines if line in pieces}
        self._held = 0.0
        for piece in self._pieces.values():
            if self._held < share:
                self._held = min(self._held + selection.price([piece]).cost, share)
        selection.room -= self._held

    def take(self) -> list[int]:
        """Take the lines that fit and are not quoted yet. Returns their items: the claims, then the others by date."""
        selection = self._selection
        selection.room += self._held
        quoted = {piece.offer.item.id for piece in selection.taken}
        for piece in self._pieces.values():
            if piece.offer.item.id not in quoted:
                selection.take([each for each in selection.with_needs([piece]) if each.offer.item.id not in quoted])
        items = [piece.offer.item for piece in selection.taken if piece.offer.shown.profile]
        return [item.id for item in sorted(items, key=lambda item: (item.kind != "claim", in_time(item)))]
