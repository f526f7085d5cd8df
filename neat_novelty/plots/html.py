"""Notes, tables and pictures as HTML, for reports and notebooks. All text is escaped."""

import base64
import io
from html import escape

from matplotlib.figure import Figure

from neat_novelty.base.tables import Table


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def details(title: str, content: str) -> str:
    """Return HTML that hides `content` until its title is clicked. `content` must be HTML."""
    return f"<details><summary>{escape(title)}</summary>\n{content}\n</details>"


def png(figure: Figure) -> bytes:
    """Return the figure as the bytes of a PNG file."""
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def image(png_bytes: bytes, description: str) -> str:
    """Return HTML that holds the picture itself, and so needs no other file."""
    encoded = base64.b64encode(png_bytes).decode()
    return f'<p><img alt="{escape(description)}" src="data:image/png;base64,{encoded}"></p>'


def table(rows: Table) -> str:
    """Return an HTML table whose first row and first column are headings."""
    headings = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in rows[0])
    lines = [
        # The two "ignore" classes keep a notebook from reading what is between $ signs as TeX.
        '<div class="wide tex2jax_ignore mathjax_ignore">',
        f"<table><thead><tr>{headings}</tr></thead><tbody>",
    ]
    for label, *cells in rows[1:]:
        row = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        lines.append(f'<tr><th scope="row">{escape(label)}</th>{row}</tr>')
    lines.append("</tbody></table></div>")
    return "\n".join(lines)
