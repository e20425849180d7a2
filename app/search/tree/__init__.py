"""Search by walking the outline, with a judge that reads titles and summaries."""
