"""Take text, rules and images out of PDFium, or out of a scan, as plain data."""
