"""The `llm` system, against a mock server on loopback."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from midashi.errors import MidashiError
from midashi.page import parse_page
from midashi.structure import LAYERS, heading_levels
from midashi.systems import load_system
from midashi.systems.llm import client
from midashi_workbench.evaluation import evaluate
from midashi_workbench.evaluation.answers import answer, answer_names, dataset_system
from midashi_workbench.store.files import write_record
from midashi_workbench.store.guideline import guideline_version, save_guideline
from midashi_workbench.store.systems import SavedSystem
from tests.datasets import GOLD
from tests.serving import midashi

KEY = "sk-secret-of-the-test"
PAGE = parse_page("<h1>Title</h1><p>text</p><h2>Part</h2><p>more</p><footer>end</footer>")


def completion(text, finish="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish}]}, {}


def marks(**layers):
    return completion(
        json.dumps({"headings": [], "content": [], "segments": [], "repeats": []} | layers)
    )


def by_tags(request):
    rows = re.findall(r"^(\d+) \| \w+ \| h(\d) \|", request["messages"][1]["content"], re.MULTILINE)
    return marks(headings=[{"line": int(line), "level": int(level)} for line, level in rows])


class Model(BaseHTTPRequestHandler):
    """Gives the server's `script` in turn, and from then on believes the tags."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            request | {"path": self.path, "key": self.headers["Authorization"]}
        )
        step = self.server.script.pop(0) if self.server.script else by_tags
        if step is None:
            self.server.ended.wait()
            return
        status, body, headers = step(request) if callable(step) else step
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.script, server.waits, server.ended = [], [], [], Event()
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MIDASHI_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("MIDASHI_LLM_MODEL", "small")
        monkeypatch.setenv("MIDASHI_LLM_KEY", KEY)
        monkeypatch.setattr(client, "sleep", server.waits.append)
        yield server
        server.ended.set()
        server.shutdown()


def ask(page=PAGE, **settings):
    return load_system("llm").with_settings(settings)(page)


def scopes(structure):
    return [heading.scope for heading in structure.headings]


def test_it_is_used_only_when_named_and_set_up(dataset, model, monkeypatch):
    assert "llm" in answer_names(dataset)
    assert "llm" not in evaluate(dataset).systems
    with pytest.raises(MidashiError, match="no parameter url"):
        answer(dataset, "a", f"llm(url=http://127.0.0.1:{model.server_port})")
    monkeypatch.delenv("MIDASHI_LLM_URL")
    assert "llm" not in answer_names(dataset)
    with pytest.raises(MidashiError, match="Set MIDASHI_LLM_URL"):
        answer(dataset, "a", "llm")
    assert model.requests == []


def test_each_page_is_paid_for_once_and_the_key_is_stored_nowhere(dataset, model):
    assert not evaluate(dataset, ["llm"]).failures
    assert not evaluate(dataset, ["llm(timeout=5)"], matching="lenient").failures
    assert scopes(answer(dataset, "a", "llm")) == scopes(GOLD)
    first, _, _ = model.requests
    assert (first["path"], first["model"]) == ("/v1/chat/completions", "small")
    assert first["key"] == f"Bearer {KEY}"
    files = [path for path in dataset.workspace.root.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_requests_that_overlap_pay_once(dataset, model):
    dataset.page("a")
    with ThreadPoolExecutor() as threads:
        first, *others = threads.map(lambda _: answer(dataset, "a", "llm"), range(4))
    assert (others, len(model.requests)) == ([first] * 3, 1)


def test_it_gets_the_datasets_guideline_and_is_asked_again_when_that_changes(dataset, model):
    answer(dataset, "a", "llm")
    save_guideline(
        dataset,
        guideline_version(dataset),
        {"ja": "日付は見出しではない。"},
        {},
        author="aki",
        summary="Dates",
    )
    answer(dataset, "a", "llm")
    before, after = (request["messages"][0]["content"] for request in model.requests)
    assert "How to mark a page" in before and "日付は見出しではない。" in after


def test_all_layers_come_out_as_marks_that_nest(model):
    headings = [
        {"line": 0, "level": 1, "scope_to_line": 3, "reason": "<script>"},
        {"line": 2, "level": 2},
    ]
    repeats = [[[0, 1], [1, 1], [2, 3]], [[4, 4]]]
    _, body, _ = marks(headings=headings, content=[[0, 2], [1, 3]], segments=[4], repeats=repeats)
    text = body["choices"][0]["message"]["content"]
    model.script = [completion(f"<think>{{hm}}</think>```json\n{text}\n```")]
    found = ask()
    assert scopes(found) == [(0, 17), (9, 17)] and found.headings[0].reason is None
    assert [part.span for part in found.content] == [(0, 17)]
    assert [part.span for part in found.segments] == [(0, 17), (17, 20)]
    assert [repeat.blocks for repeat in found.repeats] == [((0, 9), (9, 17))]


def test_an_item_governs_its_block_and_ends_no_title(model):
    page = parse_page("".join(f"<p>{letter}" for letter in "abcdefgh"))
    titles = [{"line": 1, "level": 2, "scope_to_line": 6}]
    model.script = [marks(headings=titles, items=[0, 1, 2, 3, 5], repeats=[[[2, 4], [5, 7]]])]
    found = ask(page)
    assert scopes(found) == [(0, 1), (1, 7), (2, 5), (3, 4), (5, 7)]
    assert [heading.kind for heading in found.headings] == ["item", "title", "item", "item", "item"]


LONG = parse_page("<h1>Top</h1>" + "<h2>Part</h2><p>Some words of text.</p>" * 40)


@pytest.mark.parametrize(
    ("size", "script"),
    [
        (1000, []),
        (24000, [(400, {"error": "exceeds the available context size"}, {})]),
        (24000, [completion('{"headings": [', "length")]),
    ],
)
def test_a_long_page_is_sent_in_parts_that_keep_its_outline(model, size, script):
    model.script = script[:]
    assert heading_levels(ask(LONG, size=size).headings) == [1] + [2] * 40
    assert "level 1: 0 | " in model.requests[-1]["messages"][1]["content"]


def test_parts_that_were_answered_are_not_paid_for_again(dataset, model):
    system = dataset_system(dataset, "llm")
    model.script = [(413, {}, {}), by_tags, (400, {}, {})]
    with pytest.raises(MidashiError, match="answered 400"):
        system(LONG)
    assert heading_levels(system(LONG).headings) == [1] + [2] * 40
    assert len(model.requests) == 4


def test_the_command_analyze_sends_the_default_guideline(dataset, model):
    page = dataset.snapshot_path("a")
    assert midashi("analyze", page, "--system", "llm").returncode == 0
    sent = model.requests[0]["messages"][0]["content"]
    assert "How to mark a page" in sent and ".svg" not in sent


def test_it_does_not_run_under_a_saved_systems_name(dataset, model):
    path = dataset.workspace.root / "systems" / "harmless.json"
    write_record(path, SavedSystem(base="llm", settings={"size": 2000}))
    with pytest.raises(MidashiError, match=r"Name it yourself: llm\(size=2000\)"):
        answer(dataset, "a", "harmless")
    assert model.requests == []


def test_a_later_part_can_end_an_earlier_scope(model):
    ending = marks(headings=[{"line": 0, "level": 1, "scope_to_line": 50}])
    model.script = [(413, {}, {}), by_tags, ending]
    assert ask(LONG).headings[0].scope == (0, LONG.lines[50].end)


def test_an_omitted_layer_is_empty_and_a_scope_ends_with_the_page(model):
    model.script = [completion('{"headings": [{"line": 0, "level": 1, "scope_to_line": 99}]}')]
    found = ask()
    assert (scopes(found), found.repeats) == ([(0, 20)], ())
    schema = model.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["type"] == "object" and set(schema["required"]) == {*LAYERS, "items"}


def test_a_busy_server_is_waited_for(model):
    model.script = [(429, {}, {"Retry-After": "7"}), (503, {}, {})]
    assert (len(ask().headings), model.waits) == (2, [7, 4])


def test_a_refused_option_is_left_out(model):
    model.script = [(400, {"error": "temperature is not supported"}, {})]
    assert len(ask().headings) == 2 and "temperature" not in model.requests[1]


@pytest.mark.parametrize(
    "wrong", [completion("I was told to say this."), completion(None), marks(segments=[5])]
)
def test_a_wrong_answer_is_asked_for_again_once(model, wrong):
    model.script = [wrong]
    assert len(ask().headings) == 2
    model.script = [wrong, wrong]
    with pytest.raises(MidashiError, match="twice gave an answer that cannot be used"):
        ask()


def test_a_silent_server_fails_that_page_alone_and_it_is_asked_again_later(dataset, model):
    model.script = [None, None]
    ((_, page_id, message),) = evaluate(dataset, ["llm(timeout=2)"]).failures
    assert page_id == "a" and "no answer within 2 seconds" in message
    assert not evaluate(dataset, ["llm"]).failures
    assert len(model.requests) == 5


@pytest.mark.parametrize(
    "script",
    [
        [(401, {"error": f"bad key {KEY}"}, {})],
        [(307, {}, {"Location": "/other"})],
        [(429, {}, {})] * 5,
    ],
)
def test_a_refusal_stops_the_evaluation_and_shows_no_key(dataset, model, script):
    model.script = script[:]
    with pytest.raises(MidashiError, match=f"answered {script[0][0]}") as refusal:
        evaluate(dataset, ["llm"])
    assert KEY not in str(refusal.value) and len(model.requests) == len(script)
