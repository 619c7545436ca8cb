"""The errors that a user can mend. The command line shows them without a traceback."""


class SchottenError(ValueError):
    """Bad input of any kind. The message names the thing, the cause and the way out."""


class IllegalMove(SchottenError):
    """A move that the rules do not allow now. The game is unchanged."""
