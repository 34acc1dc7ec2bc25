"""The public interfaces: `diversify`, `Diversifier`, `rerank`, `recommend` and `place`."""
