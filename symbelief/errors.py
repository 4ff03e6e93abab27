"""The errors that the library raises. Each message names the cause and the way out."""


class SymbeliefError(Exception):
    """The base of every error of ours."""


class InvalidInput(SymbeliefError, ValueError):
    """The question has no answer: the input is malformed, ambiguous or impossible."""


class TotalConflict(SymbeliefError):
    """The sources contradict each other completely, so nothing is left to normalise."""


class Undecided(SymbeliefError):
    """The question has an answer, but we could not establish it."""


class TooLarge(SymbeliefError):
    """The work would pass a stated limit on size."""
