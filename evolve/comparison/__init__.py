"""Methods side by side on the same pools, and a calibrated score for each rollout."""
