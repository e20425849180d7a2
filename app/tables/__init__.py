"""SQL over tables: one SELECT, on DuckDB, in a child process that holds only those asked for."""
