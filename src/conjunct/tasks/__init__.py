"""Tasks: components, a target and a split."""
