"""Transitions as CSV and Parquet. These modules import PyArrow, so they are imported when first used."""
