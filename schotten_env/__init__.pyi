from .bots import make_bot as make_bot
from .bots.base import Agent as Agent
from .bots.feature_agent import FeatureAgent as FeatureAgent
from .core.formations import Formation as Formation
from .core.formations import formation as formation
from .core.notation import move_text as move_text
from .core.notation import parse_move as parse_move
from .engine.state import ENDING_NAMES as ENDING_NAMES
from .envs.aec import env as env
from .envs.batch import BatchEnv as BatchEnv
from .errors import IllegalMove as IllegalMove
from .errors import SchottenError as SchottenError
from .game import Game as Game
from .games import Games as Games
from .observations import observation_layout as observation_layout
from .records import Record as Record
from .records import read_record as read_record
from .records import read_records as read_records
from .records import write_records as write_records
from .rendering.image import render_image as render_image
from .rendering.text import render_text as render_text
from .rules import Rules as Rules
from .text.agent import TextAgent as TextAgent
from .text.describing import describe as describe
from .text.rulebook import rules_text as rules_text

__version__: str
