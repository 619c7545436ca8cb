"""YAML text to plain values, with the line of each key, and back."""

import collections
import io
from typing import Any, NamedTuple

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tag import Tag

from schotten_env.errors import SchottenError, shown

MAX_DEPTH = 20
MAX_VALUES = 10_000

Keys = tuple[str | int, ...]

_TEXT, _SWITCH, _LIST, _MERGE = (Tag(suffix=f"tag:yaml.org,2002:{kind}") for kind in ("str", "bool", "seq", "merge"))


class Document(NamedTuple):
    value: Any
    lines: dict[Keys, int]
    aliased: frozenset[Keys] = frozenset()  # the places of the values that an alias repeats


class _Resolver(VersionedResolver):
    """YAML 1.2, except that `yes`, `no`, `on` and `off` are booleans, and dates are text."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and implicit[0] and value.lower() in ("yes", "no", "on", "off", "true", "false"):
            return _SWITCH
        tag = super().resolve(kind, value, implicit)
        return _TEXT if str(tag).endswith((":timestamp", ":value")) else tag


def parse_yaml(text: str, where: str) -> Document:
    """The one document in `text`. `where` names it in errors."""
    nodes: dict[Keys, tuple[int, Any]] = {}

    def note(node: Any, keys: Keys, line: int) -> None:
        """An alias is followed each time that it is used, so that a file which expands without bound is refused."""
        if keys in nodes:
            cause = f"repeated key {shown(dotted(keys))}" if keys else "a second config"
            raise SchottenError(f"{where}, line {line}: {cause}, first on line {nodes[keys][0]}. Keep one.")
        if len(nodes) > MAX_VALUES or len(keys) > MAX_DEPTH:
            raise SchottenError(f"{where}, line {line}: over {MAX_VALUES:,} values or {MAX_DEPTH} levels in all.")
        nodes[keys] = line, node
        for index, item in enumerate(node.value if isinstance(node, SequenceNode) else ()):
            note(item, (*keys, index), item.start_mark.line + 1)
        for key, item in _with_one_merge(node) if isinstance(node, MappingNode) else ():
            if not isinstance(key, ScalarNode):
                raise SchottenError(f"{where}, line {key.start_mark.line + 1}: a key must be a plain name.")
            key.tag = _MERGE if key.tag == _MERGE else _TEXT  # `on` and `1` are names here
            note(item, (*keys, key.value), key.start_mark.line + 1)

    try:
        for node in _yaml().compose_all(text):
            if node.value != "" or node.style:
                note(node, (), node.start_mark.line + 1)
        value = _yaml().constructor.construct_document(nodes[()][1]) if nodes else None
    except MarkedYAMLError as error:
        raise SchottenError(_syntax_message(error, text, where)) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise SchottenError(f"{where}, line {line}: the character U+{error.character:04X} is not allowed.") from None
    except SchottenError:
        raise
    except (YAMLError, AssertionError, OverflowError, ValueError, LookupError):  # odd directives, escapes and numbers
        raise SchottenError(f"{where}: this is not valid YAML 1.2.") from None
    lines = {keys: line for keys, (line, _) in nodes.items()}
    uses = collections.Counter(node for _, node in nodes.values())
    return Document(value, lines, frozenset(keys for keys, (_, node) in nodes.items() if uses[node] > 1))


def parse_scalar(text: str, where: str) -> Any:
    """An unquoted value, in which a `#` or a `:` is just text."""
    is_text = _yaml().resolver.resolve(ScalarNode, text, (True, False)) == _TEXT
    return text if is_text else parse_yaml(text, where).value


def write_yaml(value: Any) -> str:
    """Text that `parse_yaml` reads back as `value`, with the keys in their order."""
    yaml, text = _yaml(), io.StringIO()
    yaml.width, yaml.default_flow_style, yaml.representer.sort_base_mapping_type_on_output = 4096, False, False
    yaml.dump(value, text)
    return text.getvalue()


def dotted(keys: Keys) -> str:
    """A key as users write it: `opponents.agents[0]`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Resolver, yaml.max_depth = _Resolver, MAX_DEPTH
    return yaml


def _with_one_merge(section: MappingNode) -> list[tuple[Any, Any]]:
    """Its keys and values. Ruamel takes only one `<<`, so several become one with a list."""
    if len(merges := [pair for pair in section.value if pair[0].tag == _MERGE]) > 1:
        parts = [part for _, item in merges for part in (item.value if isinstance(item, SequenceNode) else [item])]
        merged = merges[0][0], SequenceNode(_LIST, parts, section.start_mark)
        section.value = [merged, *(pair for pair in section.value if pair not in merges)]
    return section.value


def _syntax_message(error: MarkedYAMLError, text: str, where: str) -> str:
    unfinished = error.context_mark and any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    line = (error.context_mark if unfinished else error.problem_mark or error.context_mark).line
    lines = text.split("\n")[max(line - 1, 0) : line + 1]  # the parser may notice only on the next line
    odd_spaces = any(space in "".join(lines) for space in "\t\N{NO-BREAK SPACE}")
    advice = " Use plain spaces, not tabs or no-break spaces." * odd_spaces
    return f"{where}, line {line + 1}: not valid YAML ({error.problem!s:.100}).{advice}"
