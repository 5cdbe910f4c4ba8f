"""Skills without a model: signals mined from scored pools, rendered as checks."""
