"""What Word, PowerPoint and Excel files have in common: the zip of XML parts, and DrawingML."""
