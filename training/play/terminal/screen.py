"""The terminal: lines in, and lines out that fit 80 columns in any encoding."""

import contextlib
import io
import sys

from rich.console import Console
from rich.text import Text

from schotten_env.errors import printable
from schotten_env.rendering.scene import Scene
from schotten_env.rendering.text import colour_cards, draw_text, wrap


class Screen:
    """Cards are coloured only where the terminal can show it and `NO_COLOR` is not set."""

    def __init__(self) -> None:
        self._console = Console(soft_wrap=True, highlight=False)
        if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
            sys.stdin.reconfigure(errors="replace")  # a key that the encoding lacks is just one more typing error
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):  # Windows has none, and its console edits lines by itself
                import readline  # noqa: F401 - gives `input` the arrow keys

    def say(self, *paragraphs: str) -> None:
        for paragraph in paragraphs:
            self.show("\n".join(wrap(printable(paragraph))))

    def board(self, scene: Scene) -> None:
        self.show(f"\n{draw_text(scene)}\n")

    def show(self, lines: str) -> None:
        """Print lines that are already laid out."""
        encoding = self._console.encoding
        self._console.print(Text.from_ansi(colour_cards(lines.encode(encoding, "replace").decode(encoding))))

    def ask(self, prompt: str) -> str | None:
        """The next line typed, or None after Ctrl-C or the end of input."""
        try:
            answer = input(prompt)
        except (EOFError, KeyboardInterrupt):
            print()
            return None
        if not sys.stdin.isatty():  # no terminal has echoed the Enter key
            print()
        return answer.strip().lstrip("\ufeff")
