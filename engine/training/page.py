"""Self-contained HTML pages with tables, pictures and plots."""

import base64
import io
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from inlier.engine.paths import printable

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em; color: #1c2128 }
table { border-collapse: collapse } td, th { padding: .2em 1em; border-bottom: 1px solid #ddd; text-align: right }
th:first-child { text-align: left } img { max-width: 100% }
.row { display: flex; gap: 10px; flex-wrap: wrap }
figure { margin: 0; width: 160px; font-size: 12px; overflow-wrap: anywhere }
figure img { width: 160px; height: 130px; object-fit: contain; background: #eee; border-bottom: 5px solid #888 }
.right img { border-color: #0072b2 } .wrong img { border-color: #d55e00 }
"""


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(printable(text))}</{tag}>"


def image(data: bytes, kind: str, description: str) -> str:
    return (
        f'<img src="data:image/{kind};base64,{base64.b64encode(data).decode()}" alt="{escape(printable(description))}">'
    )


def plot(figure: Figure, description: str) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return image(file.getvalue(), "png", description)


def table(rows: Mapping[str, Mapping[str, object]]) -> str:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = ["".join(element("th", column) for column in ["", *columns])]
    for name, row in rows.items():
        cells = (row.get(column, "") for column in columns)
        lines.append(
            element("th", name) + "".join(element("td", f"{c:.3f}" if isinstance(c, float) else str(c)) for c in cells)
        )
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def write_page(file: Path, title: str, parts: Iterable[str]) -> None:
    head = f'<!doctype html><html lang="en"><meta charset="utf-8">{element("title", title)}<style>{_STYLE}</style>'
    file.write_text("\n".join([head, element("h1", title), *parts]), encoding="utf-8")
