"""A private PostgreSQL server, for those who have not named their own."""
