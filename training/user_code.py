"""Importing a class or function that a user names as `module:name`."""

import contextlib
import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any

from schotten_env.errors import SchottenError, shown


def import_named(text: str) -> Callable[..., Any]:
    """The callable that the text names. Its module is installed, or in the current folder."""
    module_name, _, attribute = text.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), *attribute.split("."))):
        raise SchottenError(f"{shown(text)} must look like my_module:name, with a module and not a path.")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that a stray file there hides no installed package
    if module_name not in sys.modules:
        importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            advice = "Run from its folder, or install it. Leave out any '.py'."
            raise SchottenError(f"Cannot import '{text}': there is no module '{module_name}'. {advice}") from None
        raise SchottenError(f"Cannot import '{text}': {type(error).__name__}: {error!s:.300}") from error
    found: Any = module
    for name in attribute.split("."):
        found = getattr(found, name, None)
    if not callable(found) and module_name == "__main__":
        raise SchottenError(
            f"Cannot import '{text}': what a script or a notebook defines exists in its own process alone. Move "
            f"'{attribute}' to a module and import it from there, or run that script with workers=1."
        )
    if not callable(found):
        where = getattr(module, "__file__", None) or module_name
        raise SchottenError(f"Cannot import '{text}': {where} has no class or function '{attribute}'.")
    return found


def name_of(code: Callable[..., Any]) -> str:
    """The text that `import_named` finds this function or class by."""
    name = f"{getattr(code, '__module__', '')}:{getattr(code, '__qualname__', '')}"
    with contextlib.suppress(SchottenError):
        if import_named(name) is code:
            return name
    raise SchottenError(
        f"A run stores code by its name, module:name, and {shown(code)} has none. Define a function or class at the "
        "top level of a module, and give any options as {function: {option: value}}."
    )


def import_with_options(name: str, options: dict[str, Any], role: str, argument: str) -> Callable[[Any], Any]:
    """The named callable, with all but its first argument given."""
    function = import_named(name)
    try:
        inspect.signature(function, follow_wrapped=False).bind(argument, **options)
    except TypeError as error:
        raise SchottenError(
            f"Cannot call the {role} {name}({argument}, **options): {error}. Fix its options."
        ) from None
    return functools.partial(function, **options)
