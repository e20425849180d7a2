"""The HTTP interface. Routes validate and delegate."""
