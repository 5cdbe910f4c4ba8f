"""Graders that need no model, and the choice among them."""
