"""One person's presets, in Chromium."""

from playwright.sync_api import expect

import agentkit
from agentkit.models.connections import new_connection, save_connection
from agentkit.presets import files, links
from agentkit.presets.schema import Preset
from agentkit.store import drafts, labels, versions
from tests.support.app import App, choose, new_page
from tests.ui.preset_steps import click, closed, edit, field, idle, save, shared_links, submit

HOSTILE = "**bold** ![x](x.png) <img src=x> :red[b]"
TEMPLATE = "Use these:\n{tools}\n\nOne of [{tool_names}].  \n\nQ: {input}\n{agent_scratchpad}"


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    return download.value.path().read_bytes()


def test_a_draft_outlasts_links_other_tabs_and_a_restart(browser, page, server):
    save_connection(new_connection("mine", server.base_url), "sk-local-secret")
    stranger = Preset(name="gift", about=HOSTILE, prefix="A stranger wrote this.")
    with App() as app:
        page.goto(links.to_url(stranger, app.url + "/"))
        expect(page.locator(".ak-preview")).to_contain_text("A stranger wrote this.")
        expect(page.get_by_text(HOSTILE)).to_be_visible()
        idle(page)
        cookie = next(c["value"] for c in page.context.cookies() if c["name"] == "agentkit_browser")
        assert (versions.saved_names(), drafts.saved(f"browser {cookie}")) == ([], {})

        page.goto(app.url)
        edit(page, "Prefix", "First thoughts.")
        other_tab = page.context.new_page()
        other_tab.goto(app.url)
        expect(field(other_tab, "Prefix")).to_have_value("First thoughts.")
        edit(page, "Prefix", "Second thoughts.")
        edit(other_tab, "Prefix", "Other thoughts.")
        other_tab.close()
        page.goto(links.to_url(stranger, app.url + "/")[:-9])
        expect(page.get_by_role("alert")).to_contain_text("cut off or damaged")
        page.goto("about:blank")

    with App(port=app.port):
        page.goto(app.url)
        expect(field(page, "Prefix")).to_have_value("Other thoughts.")
        idle(page)
        page.get_by_role("combobox", name="Preset").first.click()
        page.get_by_role("option", name="calculator (other tab)").click()
        expect(field(page, "Prefix")).to_have_value("Second thoughts.")
        idle(page)
        choose(page, "Model", "mine:small")
        idle(page)
        (link,) = shared_links(page)
        sent = links.from_url(link)
        assert (sent.prefix, sent.model) == ("Second thoughts.", "mine:small")
        assert server.base_url not in files.dumps(sent)
        assert "sk-local-secret" not in files.dumps(sent)

        versions.save(stranger, base=None)
        expect(save(page, "gift")).to_contain_text("This name is taken")
        assert versions.get("gift").number == 1
        submit(page, "thoughts")
        closed(page)
        assert versions.get("thoughts").preset == sent.changed({"name": "thoughts"})

        visitor = new_page(browser)
        visitor.goto(app.url)
        expect(field(visitor, "Prefix")).to_have_value(agentkit.load_preset("calculator").prefix)
        visitor.context.close()
    assert server.prompts == []


def test_history_labels_import_and_export(app, page):
    for text in ("Answer like a calm captain.", "Answer like a loud captain."):
        saved = agentkit.load_preset("calculator", name="captain", prefix=text)
        versions.save(saved, base="latest", note=HOSTILE)
    versions.import_presets(Preset(name=f"spare-{n:02}") for n in range(30))
    listed, title = page.locator(".ak-list button"), page.locator(".ak-title")
    dialog = page.get_by_role("dialog")

    page.goto(f"{app.url}/presets")
    expect(listed).to_have_count(25)
    click(page, "Next")
    expect(listed.last).to_contain_text("wikipedia-math")
    field(page, "Search presets").fill("CAPTAIN")
    listed.filter(has_text="version 2").click()
    expect(page.get_by_text("Version 2 of 2")).to_contain_text(HOSTILE)
    page.get_by_role("tab", name="History").click()
    expect(page.locator(".ak-changes del")).to_have_text("calm")
    expect(page.locator(".ak-changes ins")).to_have_text("loud")
    page.get_by_role("button", name="Version 1", exact=True).click()
    click(page, "Restore")
    expect(page.get_by_text("Version 3 of 3")).to_be_visible()
    page.get_by_role("tab", name="Labels").click()
    click(page, "Set label")
    expect(page.get_by_text("production set to version 3")).to_be_visible()
    assert labels.current("captain") == {"production": 3}
    assert "calm" in agentkit.load_preset("captain@production").prefix

    click(page, "Share")
    dialog.get_by_role("tab", name="YAML").click()
    assert files.loads(downloaded(page)) == [versions.get("captain").preset]
    dialog.get_by_role("tab", name="Script").click()
    expect(dialog).to_contain_text("captain_agent.py")
    idle(page)
    compile(downloaded(page), "captain_agent.py", "exec")
    page.keyboard.press("Escape")

    click(page, "Duplicate")
    click(dialog, "Duplicate")
    expect(title).to_have_text("captain-copy")
    click(page, "Archive")
    expect(page.get_by_text("Version 1 of 1, archived")).to_be_visible()
    expect(listed.filter(has_text="captain-copy")).to_have_count(0)

    field(page, "Search presets").fill("spare")
    expect(listed).to_have_count(25)
    click(page, "Export")
    exported = files.loads(downloaded(page))
    assert len(exported) == 30
    page.keyboard.press("Escape")

    def upload(content):
        file = {"name": "team.yaml", "mimeType": "text/yaml", "buffer": content}
        dialog.locator("input[type=file]").set_input_files(file)

    click(page, "Import")
    upload(b"prefix: Hello\nbase_url: somewhere\n")
    expect(dialog.get_by_role("alert")).to_contain_text("base_url")
    batch = [exported[0].changed({"prefix": "Changed"}), Preset(name="fresh")]
    upload(files.dumps(batch).replace("\n", "\r\n").encode("utf-8-sig"))
    click(dialog, "Import 1")
    expect(title).to_have_text("fresh")
    assert (versions.get("spare-00").number, versions.get("fresh").preset) == (1, batch[1])

    closed(page)
    click(page, "Import")
    dialog.get_by_text("LangChain template").click()
    field(dialog, "The whole template").fill(TEMPLATE)
    click(dialog, "Read")
    submit(page, "pasted")
    expect(title).to_have_text("pasted")
    pasted = versions.get("pasted").preset
    assert pasted.prefix + pasted.format_instructions + pasted.suffix == TEMPLATE

    closed(page)
    _, whole = shared_links(page)
    click(page, "Import")
    dialog.get_by_text("Link", exact=True).click()
    field(dialog, "A link").fill(whole)
    click(dialog, "Read")
    submit(page, "linked")
    expect(title).to_have_text("linked")
    click(page, "Open in Playground")
    expect(field(page, "Suffix")).to_have_value(pasted.suffix)
