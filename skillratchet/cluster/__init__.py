"""Runs on a Ray cluster that shares no disk with the driver, the process that was started."""
