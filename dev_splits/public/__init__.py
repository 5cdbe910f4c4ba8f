"""Public pools: their pinned files and their conversion to tasks."""
