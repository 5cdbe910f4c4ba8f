"""The evolution loop, the study, and all else that sees both the harness and scores."""
