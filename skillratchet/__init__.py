"""Grow an agent's skill library from its failures."""
