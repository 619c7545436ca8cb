"""The example of a custom network: a plain MLP on the raw observation. configs/mlp.yaml trains it."""

from torch import Tensor, nn

MAX_WIDTH = 4096
MAX_LAYERS = 16


class MLP(nn.Module):
    def __init__(self, observation_size: int, actions: int, width: int = 256, layers: int = 2) -> None:
        super().__init__()
        if not (1 <= width <= MAX_WIDTH and 1 <= layers <= MAX_LAYERS):
            raise ValueError(f"width must be from 1 to {MAX_WIDTH}, and layers from 1 to {MAX_LAYERS}")
        self.body = nn.Sequential()
        for layer in range(layers):
            self.body.extend([nn.Linear(width if layer else observation_size, width), nn.ReLU()])
        self.policy = nn.Linear(width, actions)
        self.value = nn.Linear(width, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits `[games, actions]`, which the trainer masks, and a value `[games]`."""
        # Most entries are 0 or 1, but some count to 64, and the feature view has negative ones.
        features = self.body(observations.abs().log1p().copysign(observations))
        return self.policy(features), self.value(features).squeeze(-1)
