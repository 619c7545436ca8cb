"""Training and judging Schotten Totten agents. `__init__.pyi` lists the public names, which load on first use."""

import lazy_loader

from training import legacy

legacy.answer_to_old_names()
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
