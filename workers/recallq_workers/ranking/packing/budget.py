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
        """The most that all costs may add up to. The unit is a byte, or about a byte's worth of the token limit."""
        return self.bytes if self.tokens is None else min(self.bytes, self.tokens * _USUAL_BYTES_PER_TOKEN)

    def cost(self, text: str) -> float:
        """The text's cost under whichever limit it uses more of, so that texts which fit `room` fit both limits."""
        size = len(text.encode())
        if self.tokens is None:
            return size
        return self.room * max(size / self.bytes, token_weight(text) / self.tokens)
