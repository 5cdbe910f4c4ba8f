"""LLM-as-a-Verifier: expected scores from token probabilities, and the pivot tournament."""
