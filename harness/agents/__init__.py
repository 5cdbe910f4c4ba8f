"""Agents that play one role each: our tool loop, a command, or the inbox."""
