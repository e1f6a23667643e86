"""Neo4j Browser's guide, from `cypher/browser/`.

A numbered file is a slide. It opens with two comments, its title and introduction, and each further paragraph is a
comment and the query that it describes.
"""

import json
from html import escape
from typing import NamedTuple

from graph_service.resources import CYPHER

_FOLDER = CYPHER / "browser"


class Slide(NamedTuple):
    title: str
    introduction: str
    queries: dict[str, str]
    """By caption."""


def slides() -> list[Slide]:
    found = []
    for file in sorted(_FOLDER.glob("[0-9]*.cypher")):
        paragraphs = file.read_text(encoding="utf-8").strip().split("\n\n")
        (title, introduction), *queries = (each.removeprefix("// ").split("\n", 1) for each in paragraphs)
        found.append(Slide(title, introduction.removeprefix("// "), dict(queries)))
    return found


def jar_resources() -> dict[str, str]:
    choice = (_FOLDER / "choose.cypher").read_text(encoding="utf-8").strip()
    opening = Slide(
        "Groundgraph",
        "Click a query to put it in the editor, and run it. First say which $world, and which thing $id in it, the "
        "queries are about. Then the arrow leads to space, rules, history and provenance.",
        {
            "Take the newest world, and any thing in it": f":param [{{world, id}}] => {{{' '.join(choice.split())}}}",
            "Or name them": ":params {world: 'warehouse', id: 'exit-1'}",
        },
    )
    return {
        "groundgraph/web/guide.html": f'<article class="guide">{"".join(map(_html, [opening, *slides()]))}</article>'
    }


def browser_settings(origin: str) -> dict[str, str]:
    """For a server whose HTTP address is `origin`."""
    # Given by its address, the style would arrive after the guide, and Browser would show it on top.
    style = json.dumps(json.loads((_FOLDER / "style.grass").read_bytes()), separators=(",", ":"))
    return {
        "server.unmanaged_extension_classes": "groundgraph.web=/groundgraph",
        "dbms.security.http_auth_allowlist": "/,/browser.*,/groundgraph/guide[.]html",
        "browser.remote_content_hostname_whitelist": "127.0.0.1,localhost",
        "browser.post_connect_cmd": f"style {style}; play {origin}/groundgraph/guide.html",
    }


def _html(slide: Slide) -> str:
    queries = "".join(
        f'<h4>{escape(caption)}</h4><pre class="pre-scrollable code runnable">{escape(query, quote=False)}</pre>'
        for caption, query in slide.queries.items()
    )
    return (
        f'<slide class="row-fluid"><div class="col-sm-3"><h3>{escape(slide.title)}</h3>'
        f'<p>{escape(slide.introduction)}</p></div><div class="col-sm-9">{queries}</div></slide>'
    )
