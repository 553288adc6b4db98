"""A sweep's results as one HTML page, which needs no other file, no script and no network."""

from gluerl.experiments.html_report.page import write_report

__all__ = ["write_report"]
