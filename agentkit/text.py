"""Text from outside."""


def writable(text: str) -> str:
    """JSON and PDF can spell half of a surrogate pair, which no page, file or database can hold."""
    return text.encode(errors="replace").decode()
