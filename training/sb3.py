"""For sb3-contrib's MaskablePPO: a policy class, a `VecEnv`, and a trained model as an agent."""

try:
    import sb3_contrib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("training.sb3 needs sb3-contrib: pip install sb3-contrib", name=error.name) from error

# Stored models and agents name the private classes here.
from training.integrations.sb3_agents import _CardAgent, _Predict, as_agent, make_agent  # noqa: F401
from training.integrations.sb3_policy import ScorerPolicy, _Heads, _ObservationArray  # noqa: F401
from training.integrations.sb3_vec_env import _Monitor, _NativeVecEnv, make_vec_env  # noqa: F401

__all__ = ["ScorerPolicy", "as_agent", "make_agent", "make_vec_env"]
