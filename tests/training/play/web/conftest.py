import pytest
from web_client import Client


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path / "games")
