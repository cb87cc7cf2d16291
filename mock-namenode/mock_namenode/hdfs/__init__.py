"""The file system itself, with no knowledge of HTTP."""
