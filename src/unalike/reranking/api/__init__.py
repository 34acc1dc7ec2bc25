"""The ways in: a table of users, one request, plain arrays, and the catalog's own model."""
