"""The frame of the HTML files that tongueseg writes. They run no script and load nothing remote."""

from collections.abc import Iterable, Iterator
from html import escape

STYLE = """
:root { color-scheme: light dark; --line: #8884; --accent: #0a8f6a; --other: #d9730d; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2.2rem; }
p, figcaption, h1 { overflow-wrap: anywhere; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .9rem; border-bottom: 1px solid var(--line); text-align: right; }
td { white-space: nowrap; } th:first-child, td:first-child { text-align: left; padding-left: 0; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(var(--cell, 15rem), 1fr)); gap: 1rem; }
figure { margin: 0; content-visibility: auto; contain-intrinsic-size: auto 16rem; }
figure img { width: 100%; aspect-ratio: 1; object-fit: contain; background: #111; border-radius: 6px; }
figcaption { font-size: .85rem; }
svg { width: 100%; font-size: 11px; fill: currentColor; }
"""  # noqa: E501
POLICY = "default-src 'none'; img-src data: 'self' file:; style-src 'unsafe-inline'"


def page(title: str, body: Iterable[str]) -> Iterator[bytes]:
    """`title` is text, and `body` HTML."""
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1>"
    )
    yield head.encode(errors="backslashreplace")
    for part in body:
        yield f"{part}\n".encode(errors="backslashreplace")
