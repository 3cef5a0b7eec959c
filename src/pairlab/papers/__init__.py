"""What is particular to each paper: its claims, numerical checks and figures."""
