"""The parts of a page. They are trees of elements, so that text can never become markup."""

import csv
import io
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, tostring

from gluerl.experiments.figures import new_figure
from gluerl.experiments.plots.style import literal

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 72rem; margin: 2rem auto;
       padding: 0 1.25rem; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; margin-bottom: .25rem; }
h2 { font-size: 1.3rem; margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
h3 { font-size: 1.05rem; margin: 1.75rem 0 .25rem; }
p { margin: .4rem 0; max-width: 52rem; }
a { color: #0062a0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .93rem; }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e6e6e6; }
th { position: sticky; top: 0; background: #f4f4f4; }
.number { text-align: right; white-space: nowrap; }
.scroll { overflow: auto; max-height: 32rem; margin: .5rem 0; width: fit-content; max-width: 100%; }
.warning { background: #fdf0e6; border-left: 4px solid #d55e00; padding: .4rem .8rem; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1.25rem; }
img { width: 100%; }
"""


class Number(str):
    """The text of a cell that is aligned to the right."""


def tag(name: str, /, *content: Element | str, **attributes: str) -> Element:
    """An element that holds text, then other elements."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()})
    element.text = "".join(each for each in content if isinstance(each, str))
    element.extend([each for each in content if not isinstance(each, str)])
    return element


def document(title: str, body: Iterable[Element]) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("title", title),
        tag("style", STYLE),
    )
    page = tag("html", head, tag("body", tag("h1", title), *body), lang="en")
    return f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Element:
    looks = [{"class": "number"} if isinstance(cell, Number) else {} for cell in rows[0]]

    def line(kind: str, cells: Sequence[str]) -> Element:
        return tag("tr", *(tag(kind, cell, **look) for cell, look in zip(cells, looks, strict=True)))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", header)), body), class_="scroll", tabindex="0")


def picture(title: str, plot: Callable[..., Any]) -> Element:
    """What `plot(axes=...)` draws."""
    from matplotlib import rc_context

    figure, file = new_figure(6.2, 4.3), io.BytesIO()
    plot(axes=figure.add_subplot())
    figure.suptitle(literal(title if len(title) <= 70 else f"{title[:69]}…"), fontsize="medium")
    with warnings.catch_warnings(), rc_context({"svg.fonttype": "none", "svg.hashsalt": "gluerl"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the text, with fonts of its own.
        figure.savefig(file, format="svg", metadata={"Date": None})
    return tag("img", src=_address("image/svg+xml", file.getvalue()), alt=title)


def download(text: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Element:
    """A link to the rows as a CSV file."""
    file = io.StringIO()
    csv.writer(file).writerows([_inert(cell) for cell in row] for row in [header, *rows])
    return tag("a", text, href=_address("text/csv", file.getvalue().encode("utf-8-sig")), download="scores.csv")


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"
