"""From the bytes of a file or page to passages."""

import io
import re
from pathlib import PurePath

from agentkit.errors import InputError
from agentkit.text import writable
from agentkit.tools.documents.storage import Passage

MAX_FILE_BYTES = 50_000_000
MAX_TAGS = 500_000
MAX_PASSAGES = 100_000
PASSAGE_CHARS = 1000
OVERLAP_CHARS = 100
PDF, HTML, TEXT = "application/pdf", "text/html", "text/plain"
FILE_TYPES = {"txt": TEXT, "md": TEXT, "markdown": TEXT, "html": HTML, "htm": HTML, "pdf": PDF}
_UNSEEN = ("script", "style", "noscript", "template", "svg", "nav")
_BREAK = "\u2029"
"""A paragraph separator, which survives where the source's own line breaks must not."""
_BLOCKS = (
    *("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "tr", "br", "hr", "pre"),
    *("title", "header", "footer", "main", "aside", "section", "article", "blockquote", "address"),
    *("ul", "ol", "table", "caption", "figure", "figcaption", "details", "summary", "form"),
)
_GAPS = dict.fromkeys(_BLOCKS, _BREAK) | dict.fromkeys(("td", "th", "option", "button"), " ")


def read_file(name: str, content: bytes) -> list[Passage]:
    media_type = FILE_TYPES.get(PurePath(name).suffix[1:].lower() or "txt")
    if media_type is None:
        raise InputError(f"{name} cannot be indexed. Use one of: {', '.join(FILE_TYPES)}.")
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return read_passages(name, content, media_type)


def read_passages(
    source: str, content: bytes, media_type: str, charset: str | None = None
) -> list[Passage]:
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    pages: dict[int | None, str]
    if media_type == PDF:
        pages = dict(enumerate(_pdf_pages(source, content), start=1))
    elif media_type == HTML:
        pages = {None: _html_text(source, content, charset)}
    else:
        pages = {None: _plain_text(source, content, charset)}
    splitter = RecursiveCharacterTextSplitter(
        ["\n\n", "\n", ". ", " "],
        keep_separator="end",
        chunk_size=PASSAGE_CHARS,
        chunk_overlap=OVERLAP_CHARS,
    )
    passages = [
        Passage(source, piece, page)
        for page, text in pages.items()
        for part in splitter.split_text(_tidy(text))
        for piece in _windows(part.strip())
    ]
    if not passages:
        raise InputError(
            f"{source} holds no text. A scan needs OCR first, and a page that scripts draw "
            "must be saved from a browser."
        )
    return passages


def _windows(text: str) -> list[str]:
    """Cuts text that has no space to break at, which the splitter would do a letter at a time."""
    starts = range(0, max(len(text) - OVERLAP_CHARS, 1), PASSAGE_CHARS - OVERLAP_CHARS)
    return [text[start : start + PASSAGE_CHARS] for start in starts if text]


def _tidy(text: str) -> str:
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return writable(re.sub(r"\n{3,}", "\n\n", lines))


def _plain_text(source: str, content: bytes, charset: str | None) -> str:
    try:
        return content.decode(charset or "utf-8-sig")
    except (UnicodeError, LookupError):
        raise InputError(f"{source} is not {charset or 'UTF-8'} text. Save it as UTF-8.") from None


def _html_text(source: str, content: bytes, charset: str | None) -> str:
    from bs4 import BeautifulSoup, Tag
    from bs4.element import PreformattedString

    if content.count(b"<") > MAX_TAGS:
        raise InputError(f"{source} has more than {MAX_TAGS:,} tags. Split it, or save it as text.")
    # One walk with a stack: editing the tree is quadratic, and unclosed tags nest very deep.
    waiting: list[object] = [BeautifulSoup(content, "html.parser", from_encoding=charset)]
    texts = []
    while waiting:
        node = waiting.pop()
        if isinstance(node, Tag) and node.name not in _UNSEEN:
            gap = _GAPS.get(node.name, "")
            waiting += [gap, *reversed(node.contents), gap]
        elif isinstance(node, str) and not isinstance(node, PreformattedString):  # A comment.
            texts.append(node)
    return "\n\n".join(" ".join(block.split()) for block in "".join(texts).split(_BREAK))


def _pdf_pages(source: str, content: bytes) -> list[str]:
    import pypdf

    try:
        return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise InputError(f"{source} needs a password. Save a copy without one.") from None
    except Exception as error:  # A damaged PDF can raise nearly anything.
        raise InputError(f"{source} cannot be read as a PDF ({error}).") from None
