import gc
import os

import pytest

# The tests run in several processes at once, where PyTorch's waiting threads would starve each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    """What the imports made lives to the end, so the garbage collector need not walk it again."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    """The board's key stays out of the real home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture
def two_torch_threads():
    """A setting that differs from the one that our code runs with."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(threads)
