"""The model client: every call is cached, metered, throttled and retried in one place."""
