"""Aligned text on standard output. Nothing in it is read as markup."""

from collections.abc import Iterable


def print_table(title: str, rows: Iterable[tuple[str, str]]) -> None:
    """A heading, then names beside their texts."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    for name, text in rows:
        table.add_row(Text(name), Text(text))
    console = Console()
    if not console.is_terminal:
        console.width = 1000  # Whole lines, for grep.
    console.print(Text(title, style="bold"))
    for line in console.render_lines(table, pad=False):
        text_line = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text_line.rstrip()
        console.print(text_line)
