"""Stored results as tables, charts and HTML. Needs no model."""
