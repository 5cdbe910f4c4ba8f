"""Proposers that write skills, and the briefing that they write from."""
