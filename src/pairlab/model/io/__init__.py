"""Files as people save them. What is read is read right, or refused with its line."""
