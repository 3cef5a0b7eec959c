"""A saved model, and what it can do. Imports no Lightning."""
