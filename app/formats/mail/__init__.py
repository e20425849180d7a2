"""E-mail: `eml` and `msg` each parse a file into a `Mail`, and `letter` writes that as blocks."""
