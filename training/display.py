"""Showing text that came from users, such as paths and agents' names."""


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot command a terminal. Line breaks stay."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)
