"""Corpora: streams of parsed sentences."""
