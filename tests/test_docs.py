import json
import re
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import tongueseg

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "js/README.md"]


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_in(page):
    tokens = parsed(page)
    titles = (tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    def is_dead(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors_in(target))

    parts = (part for token in parsed(page) for part in token.children or ())
    links = filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts))
    assert [link for link in links if "://" not in link and is_dead(link)] == []


def test_one_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    package = json.loads((ROOT / "js/package.json").read_bytes())
    assert citation["version"] == package["version"] == tongueseg.__version__
    assert tongueseg.__version__.replace(".", "") in anchors_in(ROOT / "CHANGELOG.md")
