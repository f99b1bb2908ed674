"""The options under `rules:`."""

from pydantic import Field

from gin_eval.common.settings import Settings

HAND_SIZE = 10
DEAD_STOCK = 2
"""A discard that leaves this many cards in the stock ends the hand."""
FORFEIT_BONUS = 25


class Rules(Settings):
    target_score: int = Field(default=100, ge=1, le=10_000, strict=True)
    max_hands: int = Field(default=50, ge=1, le=1_000, strict=True)
    max_turns: int = Field(default=100, ge=1, le=1_000, strict=True)
    knock_limit: int = Field(default=10, ge=0, le=100, strict=True)
    gin_bonus: int = Field(default=25, ge=0, le=1_000, strict=True)
    undercut_bonus: int = Field(default=25, ge=0, le=1_000, strict=True)
    big_gin_bonus: int = Field(default=31, ge=0, le=1_000, strict=True)
    big_gin: bool = False
    auto_layoff: bool = False

    @property
    def forfeit_bonus(self) -> int:
        """Never below a bonus in force, or forfeiting would be the cheap way to lose a hand."""
        big_gin_bonus = self.big_gin_bonus if self.big_gin else 0
        return max(FORFEIT_BONUS, self.gin_bonus, self.undercut_bonus, big_gin_bonus)
