"""Timings beside their baselines. Run them with `make bench`."""
