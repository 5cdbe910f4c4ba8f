"""Tasks and pools: reading, splitting and grading them."""
