"""Notes, tables and pictures as HTML, for reports and notebooks. All text is escaped."""

import base64
import io
from html import escape

from matplotlib.figure import Figure

from neat_novelty.base.tables import Table


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def details(title: str, content: str) -> str:
    """HTML `content` that is folded away under a title."""
    return f"<details><summary>{escape(title)}</summary>\n{content}\n</details>"


def png(figure: Figure) -> bytes:
    figure.savefig(data := io.BytesIO(), format="png")
    return data.getvalue()


def image(png: bytes, about: str) -> str:
    data = base64.b64encode(png).decode()
    return f'<p><img alt="{escape(about)}" src="data:image/png;base64,{data}"></p>'


def table(table: Table) -> str:
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in table[0])
    # The two other classes keep a notebook from reading what is between $ signs as TeX.
    lines = ['<div class="wide tex2jax_ignore mathjax_ignore">']
    lines.append(f"<table><thead><tr>{head}</tr></thead><tbody>")
    for label, *cells in table[1:]:
        row = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        lines.append(f'<tr><th scope="row">{escape(label)}</th>{row}</tr>')
    return "\n".join([*lines, "</tbody></table></div>"])
