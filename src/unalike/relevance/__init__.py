"""How relevant each item is to a user, and which items become candidates."""
