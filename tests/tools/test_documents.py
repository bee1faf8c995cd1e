import gzip
import io
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from agentkit.cancellation import Cancellation
from agentkit.errors import InputError, ModelError
from agentkit.models.connections import openai_connection
from agentkit.models.keys import save_key
from agentkit.tools.documents import fetching, local_model, storage
from agentkit.tools.documents.library import add_documents, delete_collection, list_collections
from agentkit.tools.documents.reading import read_file
from agentkit.tools.sharing import SharedResults
from tests.support.document_services import OpenAIEmbeddings, WebPages

HTML = "<title>Bees</title><script>spy()</script><p>Bees <b>make</b>\n honey.</p><p>Café</p>"


@pytest.fixture
def openai(monkeypatch):
    with OpenAIEmbeddings().installed(monkeypatch) as service:
        yield service


@pytest.fixture
def web(monkeypatch):
    with WebPages({"/bees": HTML}).installed(monkeypatch) as service:
        yield service


def pdf(*pages):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, out = pypdf.PdfWriter(), io.BytesIO()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(300, 300), DecodedStreamObject()
        stream.set_data(f"BT /F1 12 Tf ({text}) Tj ET".encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = names(Font=names(F1=font))
    writer.write(out)
    return out.getvalue()


def fetch(url):
    return fetching.read_page(url, Cancellation())


def test_the_built_in_collection_works_at_once_on_the_real_local_model(call):
    result = call("documents", "What is the scratchpad?", results=1)
    assert result.text.startswith("Source: scratchpad.md\n")
    assert local_model.download_size() is None


def test_local_embeddings_find_a_passage_that_shares_no_word_with_the_query(call):
    files = [("a.txt", b"Invoices are due monthly."), ("b.txt", b"Puppies bark at night.")]
    add_documents("notes", files)
    found = [call("documents", q, collection="notes", results=1).text for q in ("bills", "dog")]
    assert [text.splitlines()[0] for text in found] == ["Source: a.txt", "Source: b.txt"]


def test_files_and_pages_are_found_with_their_sources(call, openai, web):
    files = [("guide.PDF", pdf("Preface", "Whales sing")), ("owls.md", b"Owls hunt mice.")]
    stages = []
    add_documents("Zoo", files, [f"{web.url}/bees"], embeddings="openai", progress=stages.append)
    indexed = len(openai.requests)
    found = [call("documents", q, collection="zoo", results=1).text for q in ("whales", "honey")]
    assert found == [
        "Source: guide.PDF, page 2\nWhales sing",
        f"Source: {web.url}/bees\nBees\n\nBees make honey.\n\nCafé",
    ]
    assert len(openai.requests) == indexed + 2
    assert (stages[0].stage, stages[-1].stage, stages[-1].done) == ("Reading", "Embedding", 4)
    assert [collection.name for collection in list_collections()] == ["manual", "Zoo"]
    delete_collection("Zoo")
    assert "no document collection" in call("documents", "owls", collection="Zoo").text


def test_a_source_is_replaced_and_no_stale_result_is_shared(call, openai):
    shared = SharedResults()
    for text in ("old words", "new words"):
        add_documents("notes", [("a.txt", text.encode())], embeddings="openai")
        result = call("documents", "words", collection="notes", shared=shared)
        assert result.text == f"Source: a.txt\n{text}"


def test_a_collection_indexed_again_by_another_model_is_read_again(call, openai):
    add_documents("notes", [("a.txt", b"Owls hunt.")], embeddings="openai")
    openai.dimensions = 128
    assert "index it again" in call("documents", "owls", collection="notes").text
    delete_collection("notes")
    add_documents("notes", [("a.txt", b"Owls hunt.")], embeddings="openai")
    assert call("documents", "owls", collection="notes").text == "Source: a.txt\nOwls hunt."


def test_additions_made_at_once_are_all_kept(openai):
    with ThreadPoolExecutor() as pool:
        for name in "abcd":
            pool.submit(add_documents, "notes", [(name, b"...")], embeddings="openai")
    assert sorted(storage.describe("notes").sources) == list("abcd")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (("a.docx", b"x"), "cannot be indexed"),
        (("a.txt", "é".encode("utf-16")), "not UTF-8"),
        (("a.pdf", b"not a PDF"), "cannot be read as a PDF"),
        (("a.pdf", pdf("")), "holds no text"),
        (("good.txt", b"again"), "Two files"),
    ],
)
def test_a_bad_file_changes_nothing(openai, file, message):
    before = add_documents("notes", [("first.txt", b"first")], embeddings="openai")
    with pytest.raises(InputError, match=message):
        add_documents("notes", [("good.txt", b"good"), file])
    assert storage.describe("notes") == before


def test_a_file_saved_on_windows_reads_the_same():
    text = "# Title\n\n" + "A sentence that goes on. " * 100 + "\n"
    clean = read_file("a.md", text.encode())
    assert read_file("a.md", text.replace("\n", "\r\n").encode("utf-8-sig")) == clean
    assert max(len(passage.text) for passage in clean) <= 1000


def test_blocks_of_a_page_stay_apart_and_hidden_parts_stay_out():
    page = b"<!doctype html><header>Top</header><!-- no --><nav><p>Menu</nav><main>Body</main>End"
    assert [passage.text for passage in read_file("a.html", page)] == ["Top\n\nBody\n\nEnd"]


def test_a_long_table_with_unclosed_cells_is_read_whole():
    passages = read_file("a.html", b"<table>" + b"<tr><td>left<td>right" * 5000 + b"<tr><td>end")
    assert passages[0].text.startswith("left right\n\nleft right")
    assert passages[-1].text.endswith("left right\n\nend")


@pytest.mark.parametrize("name", ["../outside", "/tmp/x", "a\\b", "", ".", "Manual"])
def test_unusable_names_are_refused(name, home):
    with pytest.raises(InputError, match=r"cannot name|built in"):
        add_documents(name, [("a.txt", b"text")])
    assert not home.exists()


def test_embeddings_cannot_be_mixed_and_need_a_good_key(openai, monkeypatch):
    add_documents("notes", [("a.txt", b"text")], embeddings="openai")
    with pytest.raises(InputError, match="indexed with openai"):
        add_documents("notes", [("b.txt", b"text")], embeddings="local")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong-key")
    with pytest.raises(ModelError, match="did not accept the key"):
        add_documents("notes", [("b.txt", b"text")])


def test_a_search_takes_the_key_of_the_openai_connection(call, openai, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    save_key(openai_connection().key_name, openai.key)
    add_documents("notes", [("a.txt", b"Owls hunt.")], embeddings="openai")
    assert "Owls hunt." in call("documents", "owls", collection="notes").text


def test_a_newer_or_damaged_collection_is_explained():
    storage.folder().mkdir(parents=True)
    storage.path_of("damaged").write_bytes(b"junk")
    with zipfile.ZipFile(storage.path_of("newer"), "w") as archive:
        archive.writestr("header.json", '{"format": 2}')
    for name in ("damaged", "newer"):
        with pytest.raises(InputError, match=f"is {name}"):
            storage.describe(name)
    assert len(list_collections()) == 1


def test_which_addresses_are_public():
    private = ["127.0.0.1", "10.0.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"]
    private += [
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "fd00::1",
        "fec0::1",
        "::a00:1",
    ]
    public = ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
    assert list(filter(fetching.is_public, private + public)) == public


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_private_address_is_never_contacted(web, monkeypatch, host):
    monkeypatch.delenv("AGENTKIT_ALLOW_PRIVATE_URLS")
    with pytest.raises(InputError, match="private address"):
        fetch(f"http://{host}:{web.server_port}/bees")
    assert not web.requests


def test_a_redirect_is_checked_again(web, monkeypatch):
    monkeypatch.delenv("AGENTKIT_ALLOW_PRIVATE_URLS")
    verdicts = iter([True, False])
    monkeypatch.setattr(fetching, "is_public", lambda _: next(verdicts))
    web.pages["/"] = (b"", 302, {"Location": "/bees"})
    with pytest.raises(InputError, match="private address"):
        fetch(web.url)
    assert [request.route for request in web.requests] == ["/"]


def test_a_name_is_looked_up_once_and_the_checked_address_is_used(web, monkeypatch):
    asked, real = [], socket.getaddrinfo

    def look_up(host, *rest, **options):
        asked.append(host)
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    fetch(f"http://pages.test:{web.server_port}/bees")
    assert asked.count("pages.test") == 1
    assert web.requests[0].headers["Host"] == f"pages.test:{web.server_port}"


BOMB = gzip.compress(bytes(11_000_000))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((b"", 404), "HTTP 404"),
        ((b"", 200, {"Content-Type": "image/png"}), "image/png"),
        ((b"", 302, {"Location": "/"}), "redirects more"),
        ((b"", 302, {"Location": "ftp://127.0.0.1/"}), "Only http"),
        ((BOMB, 200, {"Content-Type": "text/plain", "Content-Encoding": "gzip"}), "larger than"),
    ],
)
def test_fetching_has_limits(web, reply, message):
    web.pages["/"] = reply
    with pytest.raises(InputError, match=message):
        fetch(web.url)


def test_fetching_has_a_time_limit(web, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.1)
    web.script.append("hang")
    with pytest.raises(InputError, match=r"(?i)timed out"):
        fetch(web.url)
