"""The team's journeys in Chromium."""

import pytest
from playwright.sync_api import expect

from midashi.structure import LAYERS, Structure
from midashi_workbench.store.annotations import GOLD, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.guideline import guideline_version
from midashi_workbench.store.people import invite
from midashi_workbench.store.provenance import in_words, layer_digest
from midashi_workbench.store.renaming import rename_dataset
from midashi_workbench.teamwork.adjudicating import Adjudication
from tests.conftest import PATIENCE_MS
from tests.datasets import write_gold
from tests.serving import Server
from tests.team.people import PAGE, PAGES, demo_marks, set_task, store, unlabelled, with_slips


@pytest.fixture
def marked(server, request):
    """On every page two people agree, and the third has slipped."""
    dataset = unlabelled(server.workspace, request.node.name[-30:].strip("_"))
    set_task(dataset, "one", "two", "three", per_page=3)
    for page in PAGES:
        marks = demo_marks(dataset, page)
        for name, own in (("one", marks), ("two", marks), ("three", with_slips(marks, 3))):
            store(dataset, name, own, page)
    return dataset


def button(tab, name):
    return tab.get_by_role("button", name=name)


def test_a_curator_invites_and_assigns_and_an_annotator_marks_until_revoked(
    demo_workspace, browser, tab
):
    trial = unlabelled(demo_workspace)
    with Server(demo_workspace, "--sign-in") as server, browser.new_context() as elsewhere:
        tab.goto(f"{server.url}/join#{invite(demo_workspace, 'lead', 'curator')}")
        tab.wait_for_url(lambda url: "/join" not in url)
        tab.goto(f"{server.url}/team?dataset=trial")
        tab.get_by_label("Name").fill("guest")
        button(tab, "Invite").click()
        link = tab.locator("code", has_text="/join#").inner_text()
        tab.get_by_role("combobox", name="Annotators").click()
        tab.get_by_role("option", name="guest").click()
        tab.keyboard.press("Escape")
        button(tab, "Assign pages").click()
        expect(tab.get_by_text("3 of 3 pages are assigned")).to_be_visible()

        guest, sent = elsewhere.new_page(), []
        guest.on(
            "request", lambda r: sent.append(r.url.split("#")[0] + r.headers.get("referer", ""))
        )
        guest.goto(link)
        button(guest, "Start").click(timeout=60_000)
        expect(guest.locator(f".canvas[data-page='{PAGE}']")).to_be_visible()
        guest.frame_locator("iframe").get_by_text("Everyday stoneware").click()
        with guest.expect_response("**/edits*"):
            guest.keyboard.press("m")
        record = read_annotation(trial, PAGE, "guest")
        assert (len(record.marks.headings), record.guideline) == (1, guideline_version(trial))
        assert link.split("#")[1] not in "".join([*sent, guest.evaluate("document.cookie")])

        tab.get_by_label("Name").fill("Guest")
        button(tab, "Invite").click()
        expect(tab.get_by_text("guest is already invited, as annotator")).to_be_visible()
        assert guest.request.get(link.split("/join")[0] + "/api/viewer").ok
        button(tab, "Cancel").click()
        expect(tab.get_by_text("guest is already invited")).to_be_hidden()

        button(tab, "Revoke").last.click()
        expect(tab.get_by_text("with no invitation: guest")).to_be_visible()
        expect(guest.get_by_text("You are not signed in")).to_be_visible()
        guest.goto(link)
        expect(guest.get_by_text("has been revoked")).to_be_visible()

        other = tab.context.new_page()
        other.goto(f"{server.url}/team")
        expect(button(other, "Invite")).to_be_visible()
        tab.get_by_role("link", name="Sign out").click()
        expect(other.get_by_text("You are not signed in")).to_be_visible()
        expect(tab.get_by_text("You are signed out")).to_be_visible()
        assert tab.request.get(f"{server.url}/api/token").status == 403


def test_disputes_are_settled_by_key_and_outlast_a_reload(server, marked, tab):
    write_gold(marked, PAGE, Structure(headings=()), "imported")
    tab.goto(f"{server.url}/adjudicate?dataset={marked.name}&page={PAGE}")
    expect(tab.get_by_text("Dispute 1 of")).to_be_visible()
    expect(tab.frame_locator("iframe").locator(".mark.current").first).to_be_visible()
    tab.keyboard.press("ArrowUp")  # The version without marks.
    expect(tab.frame_locator("iframe").locator(".mark.current")).to_have_count(0)
    tab.route("**/api/adjudicate/**", lambda route: route.abort())
    tab.keyboard.press("1")
    tab.keyboard.press("1")
    expect(tab.get_by_text("Not saved.")).to_be_visible()
    tab.unroute("**/api/adjudicate/**")
    expect(tab.get_by_text("Not saved.")).to_be_hidden()
    assert len(Adjudication(marked, PAGE, "headings").chosen) == 2

    tab.reload()
    expect(tab.get_by_text("Dispute 3 of")).to_be_visible()
    tab.keyboard.press("m")
    tab.keyboard.press("Enter")
    expect(button(tab, "Replace the imported")).to_be_visible()
    assert read_gold(marked, PAGE).by_layer["headings"].headings == ()
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Saved as gold")).to_be_visible()
    gold = read_annotation(marked, PAGE, GOLD)
    assert layer_digest(gold.marks, "headings") == layer_digest(demo_marks(marked), "headings")
    assert in_words(gold.provenance) == "headings of one, three, two, adjudicated by me"

    tab.keyboard.press("n")
    tab.wait_for_url(f"**page={PAGES[1]}*")
    expect(tab.get_by_text("Dispute 1 of")).to_be_visible()


def test_adjudicating_by_key_in_japanese_in_a_narrow_window(server, marked, browser):
    def press_with_input_method(code):
        key = {"type": "rawKeyDown", "key": "Process", "code": code, "windowsVirtualKeyCode": 229}
        context.new_cdp_session(tab).send("Input.dispatchKeyEvent", key)

    with browser.new_context(locale="ja", viewport={"width": 960, "height": 600}) as context:
        tab = context.new_page()
        tab.goto(f"{server.url}/adjudicate?dataset={marked.name}&page={PAGES[1]}")
        tab.get_by_role("combobox", name="ページ").click(timeout=PATIENCE_MS)
        tab.get_by_role("option", name=PAGE).click()
        expect(button(tab, "Linen")).to_be_visible()
        for each in tab.locator(".side > button").all():
            expect(each).to_be_in_viewport(ratio=1)

        current = tab.frame_locator("iframe").locator(".mark.current").first
        expect(current).to_be_visible()
        press_with_input_method("KeyZ")  # The first dispute is on the right, the next on the left.
        expect(tab.locator(".frame")).not_to_have_js_property("scrollLeft", 0)
        expect(current).to_be_in_viewport()
        tab.keyboard.press("j")
        expect(button(tab, "Oatmeal")).to_be_visible()
        expect(current).to_be_in_viewport()
        with tab.expect_response("**/api/adjudicate/**"):
            press_with_input_method("Digit1")
        assert len(Adjudication(marked, PAGE, "headings").chosen) == 1

        tab.get_by_role("link", name="English").click()
        expect(tab.get_by_text("Dispute 1 of")).to_be_visible()
        assert f"page={PAGE}" in tab.url


def test_an_open_tab_goes_on_adjudicating_after_a_rename(server, marked, tab):
    tab.goto(f"{server.url}/adjudicate?dataset={marked.name}&page={PAGE}")
    expect(tab.get_by_text("Dispute 1 of")).to_be_visible()
    renamed = rename_dataset(marked, "renamed")
    tab.keyboard.press("m")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**dataset=renamed*")
    assert read_gold(renamed, PAGE).status["headings"] == "adjudicated"


def test_agreement_leads_to_merging_and_to_the_page(server, marked, tab):
    tab.goto(f"{server.url}/agreement?dataset={marked.name}")
    expect(tab.get_by_role("row", name="Headings one and two 3 1.000 1.000 1.000")).to_be_visible()
    button(tab, "Merge automatically").click()
    expect(tab.get_by_role("row", name="Merged 3 3 3 3")).to_be_visible()
    assert read_gold(marked, PAGE).by_layer == {}
    button(tab, "Merge 3 pages").click()
    expect(tab.get_by_text("3 pages have been merged.")).to_be_visible()
    button(tab, "Done").click()
    expect(tab.get_by_role("cell", name="majority")).to_have_count(3)

    store(marked, "two", Structure(headings=()))
    tab.get_by_role("link", name=PAGE).click()
    expect(tab.get_by_text("Changed since it was made: the marks of two.")).to_be_visible()


def test_a_curator_writes_the_next_version_of_the_guideline(server, tab):
    dataset = unlabelled(server.workspace, "guided", [PAGE])
    tab.goto(f"{server.url}/guideline?dataset=guided")
    expect(tab.locator(".guideline img")).to_have_count(5)
    button(tab, "Edit").click()
    picture = b'<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    upload = {"name": "dot.svg", "mimeType": "image/svg+xml", "buffer": picture}
    tab.get_by_label("Markdown").fill("# House rules\n\n![A dot](dot.svg)")
    expect(tab.get_by_role("heading", name="House rules")).to_be_visible()
    tab.reload()
    expect(tab.get_by_label("Markdown")).to_have_value("# House rules\n\n![A dot](dot.svg)")
    tab.locator("input[type=file]").set_input_files(upload)
    expect(tab.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 7)
    button(tab, "Save as a new version").click()
    expect(button(tab, "Edit")).to_be_visible()
    expect(tab.get_by_role("combobox", name="Version")).to_have_value("1")
    expect(tab.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 7)
    assert guideline_version(dataset) == "1"
    assert guideline_version(Dataset(server.workspace, "demo")) != "1"
    tab.get_by_role("combobox", name="Language").click()
    tab.get_by_role("option", name="日本語").click()
    expect(tab.get_by_text("This text is still that of version default-2")).to_be_visible()


def test_the_queue_leads_to_the_unfinished_layer_in_any_dataset(demo_workspace, tab):
    done, due = (unlabelled(demo_workspace, name, [PAGE]) for name in ("done", "due"))
    for dataset, layers in ((done, LAYERS), (due, LAYERS[:2])):
        set_task(dataset, "me")
        store(dataset, "me", demo_marks(dataset), layers=layers)
    with Server(demo_workspace) as server:
        tab.goto(f"{server.url}/queue?dataset=done")
        expect(tab.get_by_text("You have finished done.")).to_be_visible()
        button(tab, "1 page to do in due").click()
        tab.wait_for_url("**/annotate?dataset=due*layer=segments*")
        tab.goto(f"{server.url}/queue")
        button(tab, "Continue").click()
        tab.wait_for_url("**/annotate?dataset=due*layer=segments*")
