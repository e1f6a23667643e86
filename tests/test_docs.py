import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    links = {
        (page, (page.parent / target).resolve())
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    }
    assert [(page.name, target) for page, target in links if not target.exists()] == []
    assert set(PAGES[1:]) <= {target for page, target in links if page == PAGES[0]}
