"""Verifying one task without its scores: claims, checks, model roles and delivery."""
