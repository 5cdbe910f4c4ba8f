"""Choosing among candidates: screening many at once, and the gate that bounds the risk."""
