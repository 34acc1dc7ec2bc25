"""The diversity metrics, and the gain that each candidate would bring under them."""
