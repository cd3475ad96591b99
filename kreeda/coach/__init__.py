"""Hints during a game and its review afterwards, all by one judge, so that they agree."""

from kreeda.coach.reviews import Mistake, Review, mistakes_of, review

__all__ = ["Mistake", "Review", "mistakes_of", "review"]
