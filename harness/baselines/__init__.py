"""The simpler ways of verifying a pool, against which the harness is measured."""
