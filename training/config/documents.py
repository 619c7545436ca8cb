"""YAML text to plain values, with the line of each key and with limits that stop runaway files early.

The values are built from the parser's events, so that a limit applies before the work that it guards against.
"""

import dataclasses
import io
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.representer import RoundTripRepresenter

from schotten_env.errors import SchottenError, shown

MAX_DEPTH = 20
MAX_VALUES = 10_000

Keys = tuple[str | int, ...]

_SWITCHES = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
_MERGE = "<<"
_NOT_TEXT = {f"tag:yaml.org,2002:{kind}" for kind in ("int", "float", "null")}


@dataclasses.dataclass(frozen=True)
class Document:
    value: Any
    lines: dict[Keys, int]
    aliased: frozenset[Keys] = frozenset()  # the places of the values that an alias repeats


def parse_yaml(text: str, where: str) -> Document:
    """The one document in `text`. `where` names it in errors."""
    try:
        return _Builder(YAML(typ="safe", pure=True).parse(text), where).document()
    except MarkedYAMLError as error:
        raise SchottenError(_syntax_message(error, text, where)) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise SchottenError(f"{where}, line {line}: the character U+{error.character:04X} is not allowed.") from None
    except SchottenError:
        raise
    except (YAMLError, AssertionError, OverflowError, ValueError):  # how ruamel meets odd directives and escapes
        raise SchottenError(f"{where}: this is not valid YAML 1.2.") from None


def parse_scalar(text: str) -> Any:
    """An unquoted value as YAML 1.2 reads it, except that `yes`, `no`, `on` and `off` are booleans and dates text."""
    if text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    yaml = YAML(typ="safe", pure=True)
    tag = yaml.resolver.resolve(ScalarNode, text, (True, False))
    try:
        return yaml.constructor.construct_object(ScalarNode(tag, text)) if str(tag) in _NOT_TEXT else text
    except (ValueError, IndexError):
        return text


def write_yaml(value: Any) -> str:
    """Text that `parse_yaml` reads back as `value`, with the keys in their order."""
    yaml = YAML(typ="rt", pure=True)
    yaml.width = 4096
    yaml.Representer = _Representer
    text = io.StringIO()
    yaml.dump(value, text)
    return text.getvalue()


def dotted(keys: Keys) -> str:
    """A key as users write it: `opponents.agents[0]`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


class _Representer(RoundTripRepresenter):
    def text(self, text: str) -> ScalarNode:
        quoted = text.lower() in _SWITCHES or text == _MERGE
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="'" if quoted else None)

    def null(self, _: None) -> ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:null", "null")


_Representer.add_representer(str, _Representer.text)
_Representer.add_representer(type(None), _Representer.null)


def _syntax_message(error: MarkedYAMLError, text: str, where: str) -> str:
    unfinished = error.context_mark and any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    line = (error.context_mark if unfinished else error.problem_mark or error.context_mark).line
    lines = text.split("\n")[max(line - 1, 0) : line + 1]  # the parser may notice only on the next line
    odd_spaces = any(space in "".join(lines) for space in "\t\N{NO-BREAK SPACE}")
    advice = "Use plain spaces, not tabs or no-break spaces." if odd_spaces else "Check indentation and punctuation."
    return f"{where}, line {line + 1}: not valid YAML ({error.problem!s:.80}). {advice}"


class _Builder:
    def __init__(self, stream: Iterator[events.Event], where: str) -> None:
        self.stream = stream
        self.where = where
        self.lines: dict[Keys, int] = {}
        self.anchors: dict[str, list[events.Event]] = {}
        self.anchored: dict[str, Keys] = {}
        self.aliased: set[Keys] = set()
        self.seen: list[events.Event] = []
        self.repeating: list[events.Event] = []  # what an alias stands for, last event first
        self.values = 0

    def document(self) -> Document:
        found = None
        for event in self.stream:
            if isinstance(event, events.DocumentStartEvent):
                value = self._value(self._next(), ())
                if found is not None and value is not None:
                    raise self._error(event, "a second document starts here. Keep one config in a file.")
                found = found if value is None else value
        return Document(found, self.lines, frozenset(self.aliased))

    def _next(self) -> events.Event:
        """The next event, with aliases written out in full, so that they count towards the limits."""
        event = self.repeating.pop() if self.repeating else next(self.stream)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"the alias {shown(event.anchor)} names no finished anchor above it.")
            self.repeating = self.anchors[event.anchor][::-1]
            self.aliased.add(self.anchored[event.anchor])
            return self._next()
        self.seen.append(event)
        return event

    def _value(self, event: Any, keys: Keys) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise self._error(event, f"more than {MAX_VALUES:,} values, counting those that aliases repeat.")
        if len(keys) > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} levels deep.")
        if event.tag is not None:
            raise self._error(event, f"tags such as {shown(event.tag)} are not read. Write a plain value.")
        start = len(self.seen) - 1
        if isinstance(event, events.ScalarEvent):
            value = event.value if event.style else parse_scalar(event.value)
        else:
            value = self._mapping(keys) if isinstance(event, events.MappingStartEvent) else self._list(keys)
        if event.anchor:
            self.anchors[event.anchor] = self.seen[start:]
            self.anchored.setdefault(event.anchor, keys)
        return value

    def _list(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := self._next(), events.SequenceEndEvent):
            self.lines[*keys, len(items)] = _line(event)
            items.append(self._value(event, (*keys, len(items))))
        return items

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        """Its own keys win over those that `<<` merges in, and of those the earlier win."""
        items: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := self._next(), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._error(event, "a key must be a plain name.")
            inner = (*keys, event.value)
            if event.value in items:
                first = self.lines[inner]
                raise self._error(event, f"repeated key {shown(dotted(inner))}, first on line {first}. Keep one.")
            self.lines[inner] = _line(event)
            value = self._value(self._next(), inner)
            if event.value != _MERGE or event.style:
                items[event.value] = value
                continue
            for section in value if isinstance(value, list) else [value]:
                if not isinstance(section, dict):
                    raise self._error(event, "'<<' merges in a section or a list of them, as in '<<: *defaults'.")
                merged = section | merged
        return merged | items

    def _error(self, event: events.Event, cause: str) -> SchottenError:
        return SchottenError(f"{self.where}, line {_line(event)}: {cause}")


def _line(event: events.Event) -> int:
    return event.start_mark.line + 1
