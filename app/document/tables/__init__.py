"""What a table's cells mean: their values, headers, row groups, columns, caption and unit."""
