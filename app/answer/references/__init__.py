"""Answer by a document's references: follow them, list them, and step to the next clause."""
