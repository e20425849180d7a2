"""What benchmarks/claim_check.py measures on: true statements, and false ones made of them."""
