"""What Agreement and Adjudicate share: automatic merging, and pages that were left out."""

from collections.abc import Collection, Sequence

import streamlit as st

from midashi.errors import MidashiError
from midashi.structure import LAYERS
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold_status import GoldStatus, marked_layers
from midashi_workbench.teamwork.labels import layer_label, status_label
from midashi_workbench.teamwork.merging import MergePlan, MergeRule, merge_dataset
from midashi_workbench.translation import N_, t, tn
from midashi_workbench.views.parts.common import plain, use_viewers_language
from midashi_workbench.views.parts.tables import show_table

_RULES: dict[MergeRule, str] = {
    "majority": N_("Whatever more than half of the annotators marked."),
    "unanimity": N_("Only pages whose headings and scopes all agree, and only what all marked."),
}
_EXISTING_GOLD = {
    "keep": N_("Keep it"),
    "merged": N_("Replace what a rule made"),
    "any": N_("Replace imported, edited and adjudicated gold too"),
}
_RESULT = "merge result"


def merge_button(dataset: Dataset, without: Collection[str]) -> None:
    if st.button(t("Merge automatically…"), icon=":material/merge:"):
        st.session_state.pop(_RESULT, None)
        dialog = st.dialog(t("Merge automatically"), width="large", on_dismiss="rerun")
        dialog(_merge_dialog)(dataset, without)


def _merge_dialog(dataset: Dataset, without: Collection[str]) -> None:
    use_viewers_language()
    result = st.session_state.get(_RESULT)
    if isinstance(result, MergePlan):
        count = len(result.changes)
        st.success(tn("{count} page has been merged.", "{count} pages have been merged.", count))
        show_table(result.table())
        if st.button(t("Done"), type="primary"):
            st.rerun()
        return
    if result:
        st.error(plain(st.session_state.pop(_RESULT)))
    settings, preview = st.columns([2, 3], gap="large")
    with settings:
        plan = _plan(dataset, without)
    with preview:
        st.caption(t("This is what will happen. Nothing has been stored yet."))
        show_table(plan.table())
        if losing := len(plan.pages_losing_gold):
            st.warning(
                tn(
                    "{count} page loses gold that it has now. It stays in the page's history.",
                    "{count} pages lose gold that they have now. It stays in their history.",
                    losing,
                )
            )
        if plan.changes:
            show_table(plan.pages_table())
        show_omissions(plan.problems, without)
    # A callback, so that what is stored is the plan that was on the screen.
    settings.button(
        tn("Merge {count} page", "Merge {count} pages", len(plan.changes)),
        type="primary",
        disabled=not plan.changes,
        on_click=_carry_out,
        args=[plan],
    )


def _plan(dataset: Dataset, without: Collection[str]) -> MergePlan:
    names = {rule: status_label(GoldStatus(rule)).capitalize() for rule in _RULES}
    rule = st.radio(
        t("Rule"), _RULES, format_func=names.__getitem__, captions=list(map(t, _RULES.values()))
    )
    labels = {layer: layer_label(layer) for layer in LAYERS}
    layers = st.pills(
        t("Layers"), LAYERS, selection_mode="multi", default=LAYERS, format_func=labels.__getitem__
    )
    marked = list(marked_layers(dataset, without=without)[0])
    pages = st.multiselect(t("Pages"), marked, placeholder=t("All"))
    choices = {choice: t(label) for choice, label in _EXISTING_GOLD.items()}
    existing = st.radio(t("Where a page has gold"), choices, format_func=choices.__getitem__)
    with st.spinner(t("Comparing marks…")):
        return merge_dataset(
            dataset,
            rule,
            layers,
            pages=pages or None,
            replace_merged=existing == "merged",
            replace_any=existing == "any",
            dry_run=True,
            without=without,
        )


def _carry_out(plan: MergePlan) -> None:
    use_viewers_language()
    try:
        plan.carry_out()
        st.session_state[_RESULT] = plan
    except MidashiError as error:
        st.session_state[_RESULT] = str(error)


def show_omissions(problems: Sequence[str], blind: Collection[str]) -> None:
    for problem in problems:
        st.error(plain(problem))
    if blind:
        st.caption(
            tn(
                "{count} page is left out until you have finished marking it blind.",
                "{count} pages are left out until you have finished marking them blind.",
                len(blind),
            )
        )
