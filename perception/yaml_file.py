"""YAML that people write by hand, read safely."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from perception.errors import UnreadableInput
from perception.text_file import open_text
from perception.wording import quoted

if TYPE_CHECKING:
    from yaml import Node, SafeLoader

MAX_YAML_CHARACTERS = 1_000_000
_MAX_EXPANDED_NODES = 500_000
_DEEPEST = 40
# YAML reads 010 as 8 and 12:30 as 750, and makes integers that nothing can store.
_MEANT_AS_TEXT = re.compile(r"[-+]?0\d+|.*:.*|[-+]?\w{19,}")
_EXPONENT = re.compile(r"-?\d+[eE][-+]\d+$")
_TAG = "tag:yaml.org,2002:"


def read_yaml(path: str | Path) -> Any:
    with open_text(Path(path)) as file:
        return parse_yaml(file.read(MAX_YAML_CHARACTERS + 1), str(path))


def parse_yaml(text: str, origin: str) -> Any:
    """The one document in `text`, or None if it is empty. `origin` names it in messages."""
    import yaml

    if len(text) > MAX_YAML_CHARACTERS:
        raise UnreadableInput(f"{origin}: is over {MAX_YAML_CHARACTERS:,} characters long. Split it.")
    if text.lstrip().startswith(("{", "[")):
        text = text.replace("\t", " ")  # JSON may be indented with tabs
    try:
        loader = _loader()(text)
        root = loader.get_single_node()
        if root is None:
            return None
        _check_nodes(root, origin)
        return loader.construct_document(root)
    except UnreadableInput:
        raise
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        fault = ", ".join(filter(None, (error.context, error.problem)))
        advice = "Indent with spaces, and quote text that holds punctuation."
        if "\u00a0" in text:
            advice = "It holds no-break spaces, as text copied from a web page does. Replace them with plain ones."
        raise UnreadableInput(f"{origin}{line}: is not valid YAML ({fault}). {advice}") from None
    except RecursionError:
        raise UnreadableInput(f"{origin}: is nested too deeply. Flatten it.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
        # PyYAML lets Python's own errors out for a value such as 2026-13-45 or "!!bool maybe".
        raise UnreadableInput(f"{origin}: holds a value that YAML cannot read, {quoted(error)}. Quote it.") from None


@cache
def _loader() -> type["SafeLoader"]:
    import yaml

    class Loader(yaml.SafeLoader):
        def fetch_flow_collection_start(self, token_class: Any) -> None:
            if self.flow_level > _DEEPEST:  # each open bracket slows the scan of every token within it
                raise RecursionError
            super().fetch_flow_collection_start(token_class)

    # JSON writes 1e-05, which YAML takes for text.
    Loader.add_implicit_resolver(f"{_TAG}float", _EXPONENT, list("-0123456789"))
    return Loader


def _as_written(scalar: "Node") -> None:
    if scalar.tag in (f"{_TAG}int", f"{_TAG}float") and _MEANT_AS_TEXT.fullmatch(scalar.value):
        scalar.tag = f"{_TAG}str"
    # JSON escapes an emoji as two surrogates, which PyYAML leaves apart. One by itself raises a ValueError.
    scalar.value = scalar.value.encode("utf-16", "surrogatepass").decode("utf-16")


def _check_nodes(root: "Node", origin: str) -> None:
    """Refuses repeated keys, of which YAML would keep only the last, and aliases that expand without bound."""
    pending = [(root, 0)]
    seen_nodes = 0
    while pending:
        node, depth = pending.pop()
        if node.id == "scalar":  # type: ignore[attr-defined]
            _as_written(node)
            continue
        if depth > _DEEPEST:
            raise UnreadableInput(f"{origin}: is nested too deeply, or its aliases lead in a circle. Flatten it.")
        seen_nodes += len(node.value)
        if seen_nodes > _MAX_EXPANDED_NODES:
            raise UnreadableInput(f"{origin}: is too large once its aliases are expanded. Use fewer of them.")
        if node.id == "sequence":  # type: ignore[attr-defined]
            pending += ((each, depth + 1) for each in node.value)
            continue
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            pending += ((key, depth + 1), (value, depth + 1))
            if isinstance(key.value, str) and key.value != "<<":
                line = key.start_mark.line + 1
                if key.value in first_lines:
                    raise UnreadableInput(
                        f"{origin}, line {line}: {quoted(key.value)} is already given on line "
                        f"{first_lines[key.value]}. Keep one of them."
                    )
                first_lines[key.value] = line
