"""Find the score and the lives in frames of play, with no samples from the user."""

from playglass.discovery.numbers.finder import NumberFinder, NumberFinding, Numbers

__all__ = ["NumberFinder", "NumberFinding", "Numbers"]
