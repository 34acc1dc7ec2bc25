"""Sets Django up and runs it on granian."""
