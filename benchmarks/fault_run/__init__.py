"""The fault run: index a library while its parts die, and compare it with a clean run."""
