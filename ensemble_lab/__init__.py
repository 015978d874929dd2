"""Ensemble Lab: tree ensembles that you can read, check and run fast."""
