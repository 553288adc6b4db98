"""One module a section. Each has `report(bench)`, which prints Markdown."""
