"""YAML that people write by hand, read safely."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from perception.errors import UnreadableInput
from perception.text_file import open_text
from perception.wording import quoted

if TYPE_CHECKING:
    from yaml import Node

MAX_YAML_CHARACTERS = 1_000_000
_MAX_EXPANDED_NODES = 500_000


def read_yaml(path: str | Path) -> Any:
    with open_text(Path(path)) as file:
        return parse_yaml(file.read(MAX_YAML_CHARACTERS + 1), str(path))


def parse_yaml(text: str, origin: str) -> Any:
    """The one document in `text`, or None if it is empty. `origin` names it in messages."""
    import yaml

    if len(text) > MAX_YAML_CHARACTERS:
        raise UnreadableInput(f"{origin}: is over {MAX_YAML_CHARACTERS:,} characters long. Split it.")
    try:
        loader = yaml.SafeLoader(text)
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
        raise UnreadableInput(
            f"{origin}{line}: is not valid YAML ({fault}). Indent with spaces, and quote text that holds punctuation."
        ) from None
    except RecursionError:
        raise UnreadableInput(f"{origin}: is nested too deeply. Flatten it.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, OverflowError) as error:
        # PyYAML lets Python's own errors out for a value such as 2026-13-45 or "!!bool maybe".
        raise UnreadableInput(f"{origin}: holds a value that YAML cannot read, {quoted(error)}. Quote it.") from None


def _check_nodes(root: "Node", origin: str) -> None:
    """Refuses repeated keys, of which YAML would keep only the last, and aliases that expand without bound."""
    pending = [root]
    seen_nodes = 0
    while pending:
        node = pending.pop()
        if node.id == "scalar":  # type: ignore[attr-defined]
            continue
        seen_nodes += len(node.value)
        if seen_nodes > _MAX_EXPANDED_NODES:
            raise UnreadableInput(f"{origin}: is too large once its aliases are expanded. Use fewer of them.")
        if node.id == "sequence":  # type: ignore[attr-defined]
            pending += node.value
            continue
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            pending += (key, value)
            if isinstance(key.value, str) and key.value != "<<":
                line = key.start_mark.line + 1
                if key.value in first_lines:
                    raise UnreadableInput(
                        f"{origin}, line {line}: {quoted(key.value)} is already given on line "
                        f"{first_lines[key.value]}. Keep one of them."
                    )
                first_lines[key.value] = line
