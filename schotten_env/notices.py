"""Notices: lines on standard error, from the logger `schotten`."""

import contextlib
import logging
import os
import sys

from schotten_env.errors import printable


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except OSError:  # the reader has gone. Python would try the text again on exit, and then report failure
            with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), sys.stderr.fileno())


_logger = logging.getLogger("schotten")
_logger.addHandler(_StandardError())
_logger.setLevel(_logger.level or logging.INFO)
_logger.propagate = False


def notify(text: str) -> None:
    _logger.info(printable(text))
