"""The synthetic example that `demo` runs on. Nothing outside this package knows its faults."""
