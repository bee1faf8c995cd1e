"""Search over files and web pages. `library` is the interface for the page and the CLI."""
