"""A budget in bytes, and perhaps also in tokens, as one number that a packer can count down."""

from dataclasses import dataclass

from recallq_shared.context.tokens import token_weight

_USUAL_BYTES_PER_TOKEN = 3


@dataclass(frozen=True, slots=True)
class Budget:
    bytes: int
    tokens: int | None = None

    @property
    def room(self) -> int:
        """What all costs together may come to. The unit is a byte, or about as much text where tokens are scarcer."""
        return self.bytes if self.tokens is None else min(self.bytes, self.tokens * _USUAL_BYTES_PER_TOKEN)

    def cost(self, text: str) -> float:
        """Its share of whichever limit it takes more of, so that texts which fit `room` together fit both."""
        size = len(text.encode())
        if self.tokens is None:
            return size
        return self.room * max(size / self.bytes, token_weight(text) / self.tokens)
