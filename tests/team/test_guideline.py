"""The guideline's versions, languages, drafts and pictures."""

import pytest

from midashi.errors import MidashiError
from midashi_workbench.store import guideline
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.guideline_drafts import GuidelineDraft
from midashi_workbench.teamwork.guideline_html import guideline_html
from midashi_workbench.translation import LANGUAGES
from tests.importing.pages import png


@pytest.fixture
def dataset(workspace):
    guided = Dataset(workspace, "guided")
    guided.add_entries([])
    return guided


def draft_of(dataset, author="lead", version=None, **texts):
    draft = GuidelineDraft(dataset, author)
    draft.begin(version or guideline.guideline_version(dataset))
    for language, text in texts.items():
        draft.set_text(language, text)
    return draft


def latest(dataset):
    return guideline.read_guideline(dataset, guideline.guideline_version(dataset))


def outdated(dataset):
    return guideline.outdated_languages(dataset, guideline.guideline_version(dataset))


def test_versions_keep_their_text_and_pictures_and_can_be_gone_back_to(dataset):
    for text, width in (("First", 1), ("Second", 2)):
        draft = draft_of(dataset, en=text)
        draft.add_picture("a b.PNG", png(width, 1))
        draft.save()
    draft_of(dataset, version="1").save()
    assert guideline.guideline_versions(dataset)[-3:] == ["1", "2", "3"]
    versions = [guideline.read_guideline(dataset, number) for number in "123"]
    assert [(v.text("en"), guideline.read_picture(dataset, v, "a b.PNG")) for v in versions] == [
        ("First", png(1, 1)),
        ("Second", png(2, 1)),
        ("First", png(1, 1)),
    ]


def test_a_language_is_out_of_date_until_it_is_changed_or_confirmed(dataset):
    for text in ("First", "Second"):
        draft_of(dataset, en=text).save()
        assert outdated(dataset) == {"ja": guideline.DEFAULT_VERSION}
    draft_of(dataset, ja="二つ目").save()
    assert outdated(dataset) == {}
    draft_of(dataset, ja="三つ目").save()
    assert outdated(dataset) == {"en": "3"}
    draft_of(dataset).save(confirmed=["en"])
    assert outdated(dataset) == {}
    with pytest.raises(MidashiError, match="Nothing has changed"):
        draft_of(dataset).save(confirmed=["en"])


def test_editors_at_the_same_time_keep_each_others_language(dataset):
    english, rival = draft_of(dataset, "one", en="Mine"), draft_of(dataset, "two", en="No, mine")
    japanese = draft_of(dataset, "three", ja="私の")
    english.save()
    japanese.save()
    assert latest(dataset).lines == {"en": ["Mine"], "ja": ["私の"]}
    with pytest.raises(MidashiError, match="while you were editing"):
        rival.save()
    rival.save()
    assert latest(dataset).lines == {"en": ["No, mine"], "ja": ["私の"]}
    assert rival.read() is None


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("notes.png", b"Some notes"),
        ("notes.svg", b"Some notes"),
        ("page.svg", b"<html/>"),
        ("cut.png", png(9, 9)[:40]),
        ("picture.txt", png(1, 1)),
    ],
)
def test_only_pictures_are_taken_as_pictures(dataset, name, data):
    with pytest.raises(MidashiError, match=f"{name} is not a PNG"):
        draft_of(dataset).add_picture(name, data)


def test_a_discarded_draft_leaves_only_the_pictures_of_others(dataset):
    mine, theirs = draft_of(dataset, "one"), draft_of(dataset, "two")
    for draft, width in ((mine, 1), (mine, 2), (theirs, 2)):
        draft.add_picture(f"{width}.png", png(width, 1))
    mine.discard()
    assert [path.read_bytes() for path in dataset.folder.rglob("*.png")] == [png(2, 1)]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("version", "pictures"), [("default-1", 4), ("default-2", 5)])
def test_the_default_guidelines_have_their_pictures(dataset, language, version, pictures):
    default = guideline.read_guideline(dataset, version)
    shown = guideline_html(
        default.text(language), lambda name: guideline.read_picture(dataset, default, name)
    )
    assert shown.count('src="data:image/svg+xml') == pictures


def test_a_guideline_runs_and_loads_nothing():
    text = (
        "<script>x</script>\n\n![a](https://far.example/a.png) [b](javascript:x) ![c](<図 1.png>)"
    )
    shown = guideline_html(text, {"図 1.png": b"png"}.get)
    assert "<script" not in shown
    assert "<a " not in shown
    assert shown.count("<img") == shown.count('src="data:image/png') == 1
