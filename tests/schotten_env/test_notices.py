"""Notices go through the logger `schotten`."""

import logging

from schotten_env.notices import notify


def test_a_notice_cannot_command_the_terminal(capsys):
    notify("100% \x1b[2J")
    assert capsys.readouterr().err == "100% \\x1b[2J\n"


def test_the_loggers_level_turns_notices_off(capsys, caplog):
    caplog.set_level(logging.WARNING, "schotten")
    notify("Training")
    assert not capsys.readouterr().err
