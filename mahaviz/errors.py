"""Expected failures. Each message names the cause and the remedy."""


class DataError(ValueError):
    """Input that cannot be analysed."""
