"""The server's API, called in this process."""

from fastapi.testclient import TestClient

from schotten_env.records import read_record, write_records
from training.play.web.agent_registry import AgentRegistry
from training.play.web.app import create_app
from training.play.web.game_store import GameStore
from training.play.web.guard import TOKEN_HEADER
from training.play.web.secret import Secret
from training.play.web.state import ServerState

SECRET = "open-sesame"


class Client:
    """A second one for the same folder is the server after a restart."""

    def __init__(self, folder, *agents):
        self.folder, self.server = folder, ServerState(AgentRegistry(agents), GameStore(folder))
        self.app = app = create_app(self.server, Secret(SECRET))
        self.http = TestClient(app, base_url="http://127.0.0.1:8754/api/", headers={TOKEN_HEADER: SECRET})

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def refusal(self, path, **body):
        """The status and message. A request with no body is a GET."""
        response = self.http.post(path, json=body) if body else self.http.get(path)
        assert response.is_client_error
        return response.status_code, response.json()["detail"]

    def upload(self, path, content, name="mine.txt"):
        return self.http.post(path, content=content, params={"name": name})

    def save(self, key, *records):
        write_records(self.folder / f"{key}.jsonl", records)

    def record(self, key):
        return read_record(self.folder / f"{key}.jsonl")

    def advance(self, key, view, choice=0):
        """Make the decision at hand, or have the opponent make theirs."""
        if view["question"] is None:
            return self.post(f"games/{key}/reply", version=view["version"])
        return self.post(f"games/{key}/move", version=view["version"], move=view["question"]["choices"][choice]["text"])
