import itertools

import pytest
from tiny_runs import train_tiny

from training.ppo.learner import Learner
from training.runs import logger


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    return train_tiny(tmp_path_factory.mktemp("runs") / "ma série $1$ [bold]")


@pytest.fixture
def no_pictures(monkeypatch, finished):
    """Drawing takes longer than these runs do."""
    monkeypatch.setattr(logger.Logger, "draw", lambda *_, **__: None)


@pytest.fixture
def during_update(monkeypatch):
    def arrange(number, happening):
        update, numbers = Learner.update, itertools.count(1)

        def disturbed(learner, progress):
            if next(numbers) == number:
                happening(learner)
            return update(learner, progress)

        monkeypatch.setattr(Learner, "update", disturbed)

    return arrange
