"""Graders that need the harness: workbook cells and a rubric judge."""
