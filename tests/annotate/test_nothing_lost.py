"""Bursts, closed tabs, crashes, full disks and rivals, against the real server."""

import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from midashi_workbench.store.annotations import annotation_path, read_annotation, update_annotation
from midashi_workbench.store.people import invite
from midashi_workbench.store.renaming import rename_dataset
from tests.annotate.screen import SHOP, Screen, dataset_of, numbered_lines
from tests.serving import Server
from tests.team.people import set_task

BURST = """async (count) => {
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key }));
    for (let n = 0; n < count; n++) {
        press("ArrowDown");
        press("m");
        await new Promise((resolve) => setTimeout(resolve, 10));
    }
}"""

CUT_OFF_EDITS = """() => {
    const real = fetch;
    window.offline = true;
    window.fetch = (url, options) =>
        offline && url.includes("/edits") ? Promise.reject(new TypeError()) : real(url, options);
}"""


@pytest.fixture
def dataset(server, tmp_path):
    return dataset_of(server.workspace, tmp_path, lines=numbered_lines(220), shop=SHOP)


def texts(record):
    return [heading.text for heading in record.marks.headings or ()]


def first_lines(count):
    return [f"Line {n}" for n in range(count)]


def stored_in_time(tab, dataset, revision):
    """For when no screen is left to say that it is saved."""
    for _ in range(600):
        if (record := read_annotation(dataset, "lines", "me")).revision == revision:
            break
        tab.wait_for_timeout(100)
    return record


def test_two_hundred_edits_ten_milliseconds_apart(tab, server, dataset):
    screen = Screen(tab, server, dataset, "lines").ready()
    tab.evaluate(BURST, 200)
    record = screen.saved()
    assert texts(record) == first_lines(200)
    assert record.revision == 200


def test_leaving_the_page_and_the_screen_mid_burst(tab, server, dataset):
    screen = Screen(tab, server, dataset, "lines").ready()
    tab.evaluate(CUT_OFF_EDITS)
    tab.evaluate(BURST, 20)
    screen.press("n")
    screen.ready("shop")
    expect(screen.alert).to_contain_text("20 edits on lines not saved")
    tab.get_by_role("link", name="Evaluate").click()
    expect(screen.status).to_have_count(0)
    tab.evaluate("window.offline = false")
    assert texts(stored_in_time(tab, dataset, 20)) == first_lines(20)


def test_closing_the_tab_mid_burst_sends_what_is_left(tab, server, dataset):
    screen = Screen(tab, server, dataset, "lines").ready()
    # Answers stop coming back, so all but the first edit are still waiting when the tab closes.
    tab.evaluate(
        """() => { const real = fetch;
        window.fetch = (url, options) => real(url, options).then(
            (answer) => url.includes("/edits") ? new Promise(() => {}) : answer); }"""
    )
    tab.evaluate(BURST, 30)
    assert screen.stored().revision <= 1
    other = tab.context.new_page()
    tab.close()
    assert texts(stored_in_time(other, dataset, 30)) == first_lines(30)


def test_edits_of_a_tab_closed_offline_are_sent_by_the_next(tab, server, dataset):
    screen = Screen(tab, server, dataset, "lines").ready()
    tab.evaluate(CUT_OFF_EDITS)
    tab.evaluate(BURST, 10)
    expect(screen.status).to_have_text("Not saved")
    other = tab.context.new_page()
    tab.close()
    assert screen.stored().revision == 0
    reopened = Screen(other, server, dataset, "lines").ready()
    assert texts(reopened.saved()) == first_lines(10)
    expect(reopened.outline).to_have_count(10)


def limit_file_size(process, size):
    """Writes then fail part way, as on a full disk. -1 lifts the limit."""
    if sys.platform != "linux":
        pytest.skip("Only Linux can limit the files of a running process.")
    import resource

    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, -1))


def test_a_killed_server_and_then_a_full_disk(tab, workspace, tmp_path):
    dataset = dataset_of(workspace, tmp_path, lines=numbered_lines(220))
    with Server(workspace) as server:
        screen = Screen(tab, server, dataset, "lines").ready()
        tab.evaluate(
            """() => { const real = fetch; window.acknowledged = 0;
            window.fetch = async (url, options) => {
                const answer = await real(url, options);
                if (url.includes("/edits") && answer.ok) {
                    window.acknowledged = (await answer.clone().json()).record.revision;
                }
                return answer;
            }; }"""
        )
        folder = annotation_path(dataset, "lines", "me").parent

        def kill_while_writing():
            while not stop.wait(0.0005):
                if any(folder.glob(".*.tmp")) and screen.stored().revision >= 10:
                    break
            server.process.kill()

        stop, killer = threading.Event(), threading.Thread(target=kill_while_writing)
        killer.start()
        tab.evaluate(BURST, 100)
        stop.set()
        killer.join()
        tab.evaluate(BURST, 5)
        expect(screen.status).to_have_text("Not saved")
        assert tab.evaluate("acknowledged") <= len(texts(screen.stored())) < 105
        server.stop()
        server.start()
        assert texts(screen.saved()) == first_lines(105)
        assert screen.stored().revision == 105

        limit_file_size(server.process, 4000)
        tab.evaluate(BURST, 3)
        expect(screen.alert).to_contain_text(
            "3 edits not saved. The workbench has trouble with its disk or a file. Could not write"
        )
        expect(screen.status).to_have_text("Not saved")
        assert texts(screen.stored()) == first_lines(105)
        limit_file_size(server.process, -1)
        assert texts(screen.saved()) == first_lines(108)


def test_two_tabs_never_overwrite_each_other(tab, server, dataset):
    first = Screen(tab, server, dataset, "shop").ready()
    second = Screen(tab.context.new_page(), server, dataset, "shop").ready()
    second.mark("tea house")
    second.saved()
    expect(first.outline).to_have_count(1)

    second.tab.evaluate(CUT_OFF_EDITS)
    second.press("Control+z")
    second.mark("Green teas")
    second.press("Control+z")
    second.mark("Delivery")
    second.tab.get_by_label("Note").fill("second")
    first.mark("Brewing")
    first.tab.get_by_label("Note").fill("first")
    assert texts(first.saved()) == ["𠮷野 tea house", "Brewing"]
    second.tab.evaluate("window.offline = false")
    expect(second.alert).to_contain_text("changed elsewhere")
    second.button("Apply mine on top").click()
    assert texts(second.saved()) == ["Brewing", "Delivery"]
    assert second.stored().note == "first\nsecond"

    expect(first.tab.get_by_label("Note")).to_have_value("first\nsecond")
    first.button("Undo").click()
    assert texts(first.saved()) == ["Delivery"]


def test_a_restore_in_a_stale_tab_is_applied_or_discarded(tab, server, dataset):
    screen = Screen(tab, server, dataset, "shop").ready()
    screen.mark("Brewing")
    screen.mark("Delivery")
    screen.saved()
    tab.evaluate(CUT_OFF_EDITS)
    for answer, left in (("Discard mine", 2), ("Apply mine on top", 1)):
        tab.evaluate("window.offline = true")
        screen.press("h")
        screen.button("Restore revision 1").click()
        expect(screen.status).to_have_text("Not saved")
        update_annotation(dataset, "shop", "me", partial(replace, note=answer))
        tab.evaluate("window.offline = false")
        screen.button(answer).click()
        assert (len(texts(screen.saved())), screen.stored().note) == (left, answer)
        expect(screen.outline).to_have_count(left)


def test_edits_that_wait_for_the_server_are_shown_as_they_will_be_stored(tab, server, dataset):
    screen = Screen(tab, server, dataset, "shop").ready()
    screen.mark("Brewing", "a")
    screen.saved()
    tab.evaluate(CUT_OFF_EDITS)
    badges = screen.outline.locator(".badge")
    screen.press("ArrowRight")
    expect(badges).to_have_text(["H1", "H2", "H1"])
    screen.press("Control+z")
    expect(badges).to_have_text(["H1", "H1", "H1"])
    screen.mark("Matcha")
    screen.press("ArrowLeft")
    expect(badges).to_have_text(["H1", "H←", "H1", "H1"])
    screen.click("Brewing")
    screen.press("3", "x")
    expect(screen.outline).to_have_text([re.compile("Logo"), re.compile("Brewing")])
    expect(screen.status).to_have_text("Not saved")
    tab.evaluate("window.offline = false")
    assert len(screen.saved().marks.segments) == 2
    expect(screen.alert).to_have_count(0)


def test_an_open_tab_follows_a_renamed_dataset(tab, server, dataset):
    screen = Screen(tab, server, dataset, "shop").ready()
    screen.dataset = rename_dataset(dataset, f"{dataset.name}-new")
    screen.mark("Brewing")
    assert texts(screen.saved()) == ["Brewing"]
    expect(tab).to_have_url(re.compile(f"dataset={screen.dataset.name}"))
    screen.press("p")
    screen.ready("lines")


def test_a_damaged_file_is_named_and_the_other_pages_work(tab, server, dataset):
    path = annotation_path(dataset, "lines", "me")
    path.parent.mkdir(parents=True)
    path.write_text("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n")
    before = path.read_bytes()
    screen = Screen(tab, server, dataset, "lines")
    expect(screen.alert).to_contain_text(f"still work. {path} has an unresolved merge conflict")
    screen.press("ArrowDown", "m", "n")
    screen.ready("shop").press("ArrowDown", "m")
    assert texts(screen.saved()) == ["Logo"]
    assert path.read_bytes() == before

    path = annotation_path(dataset, "shop", "me")
    whole = path.read_bytes()
    path.write_bytes(whole[:50])
    expect(screen.status).to_have_text("Unreadable")
    path.write_bytes(whole)
    assert texts(screen.saved()) == ["Logo"]


def sender(client, dataset, page_id, author):
    """Posts one edit of a tab, as its revision `base + 1`."""
    headers = {"X-Midashi-Token": client.get("/api/token").json()["token"]}
    sha256 = dataset.entry(page_id).text_sha256

    def send(base, span):
        edits = [{"do": "mark", "layer": "headings", "span": span}]
        batch = {"tab": author, "text_sha256": sha256, "base": base, "edits": edits}
        path = f"/api/annotate/{dataset.name}/{page_id}/edits"
        return client.post(path, params={"author": author}, json=batch, headers=headers)

    return send


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 1, "mar', "is damaged"), ('{"format": 99}', "newer")]
)
def test_a_file_that_cannot_be_read_is_never_written(server, dataset, content, cause):
    path = annotation_path(dataset, "shop", "me")
    path.parent.mkdir(parents=True)
    path.write_text(content)
    with server.client() as client:
        error = sender(client, dataset, "shop", "me")(0, [0, 1]).json()["error"]
    assert str(path) in error
    assert cause in error
    assert path.read_text() == content


def test_twenty_annotators_at_once_each_sending_everything_twice(workspace, tmp_path):
    dataset = dataset_of(workspace, tmp_path, lines=numbered_lines(40))
    lines = dataset.page("lines").lines
    names = [f"person{n}" for n in range(20)]
    secrets = {name: invite(workspace, name, "annotator") for name in names}
    set_task(dataset, *names, per_page=20)
    together = threading.Barrier(20, timeout=60)

    def annotate(name):
        with httpx.Client(base_url=server.url, trust_env=False, verify=False, timeout=60) as client:
            joined = client.post("/join", headers={"X-Midashi-Secret": secrets[name]})
            client.headers["Cookie"] = joined.headers["Set-Cookie"].split(";")[0]
            send = sender(client, dataset, "lines", name)
            together.wait()
            for base, line in enumerate(lines[names.index(name) :][:8]):
                assert [send(base, line.span).status_code for _ in range(2)] == [200, 200]

    public = ("--public-url", "https://marks.example.org")
    with Server(workspace, *public) as server, ThreadPoolExecutor(20) as pool:
        list(pool.map(annotate, names))
    for first, name in enumerate(names):
        record = read_annotation(dataset, "lines", name)
        assert (record.revision, texts(record)) == (8, first_lines(first + 8)[first:])
