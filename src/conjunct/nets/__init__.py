"""The papers' trained networks."""
