"""Verification by a model: claims, resolver, challenger, adjudicator and reviser."""
