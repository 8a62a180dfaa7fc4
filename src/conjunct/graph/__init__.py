"""The Constituent Tree Network and its baselines (Mao, Huebner & Willits)."""
