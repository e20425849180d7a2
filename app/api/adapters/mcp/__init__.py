"""The Model Context Protocol, with which an agent walks the documents' trees itself."""
