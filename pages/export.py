"""Export: can this score be released, and the files to hand over."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from holdout_core.export import bundle
from holdout_core.export.folder import Writer, as_bytes, result_files, zip_folds
from holdout_core.export.snippets import python_snippet, r_snippet
from holdout_core.views import sentences, tables
from pages.parts.figures import show_table
from pages.parts.fold_download import fold_download
from pages.parts.locking import ask_reason
from pages.parts.running import result_of
from pages.parts.session import Controls, open_study
from pages.parts.text import callout, say, show_findings

TITLE = "Can this score be released?"
OTHER_FILES = {
    "scores.csv": "Scores by design and width",
    "gap_steps.csv": "Steps of the gap",
    "model_scores.csv": "Scores by model",
    "tunings.csv": "Choices in each fold",
    "importances.csv": "Feature importances",
    "region_scores.csv": "Scores by region",
    "predictions.csv": "Predictions",
    "deployment_predictions.csv": "Predictions at the planned sites",
    "table.csv": "Table as read",
    "fold_counts.csv": "Rows in each fold",
    "breakdowns.csv": "Breakdowns",
    "confusion.csv": "Confusion matrix",
    "class_counts.csv": "Classes in each fold",
    "summary.json": "Summary",
    "study.toml": "Study file",
}

stored = open_study(TITLE)
result = result_of(stored, TITLE, preview=False)
plan = result.plan
files = result_files(result, lambda path: Path(path.name))


def download(label: str, name: str, write: Writer, **options: Any) -> None:
    """The file is made only when the button is pressed."""
    st.download_button(label, partial(as_bytes, write), name, on_click="ignore", icon=":material/download:", **options)


callout(f"{result.verdict} large", sentences.verdict_sentence(result))
say(sentences.expected_sentence(result) or sentences.result_sentence(result))
show_findings(finding for finding in result.findings if finding.level != "note")
if any(finding.code == "changed-after-scores" and finding.level == "hold" for finding in result.findings):
    ask_reason(Controls(stored))
elif result.verdict == "hold":
    st.page_link("pages/design.py", label="Go back to Design", icon=":material/arrow_back:")
if notes := [finding for finding in result.findings if finding.level == "note"]:
    with st.expander(f"Notes ({len(notes)})"):
        show_findings(notes)

report, folds, packed = st.columns(3, border=True)
with report:
    st.subheader("For stakeholders")
    say("The verdict, the story and a reviewer's record, in one page that opens offline and prints.", "quiet")
    st.space("stretch")
    download("Report", "report.html", files["report.html"], type="primary")
with folds:
    st.subheader("For your own model")
    example = fold_download(plan, zip_folds)
with packed:
    st.subheader("For a colleague")
    say("The study with its data, locks and fits. Uploaded on Sites, it opens with no refit.", "quiet")
    st.space("stretch")
    download("Packed study", "study.zip", partial(bundle.pack, result, stored.workspace, stored.title))

st.header("Tables and settings")
with st.container(horizontal=True):
    for name, label in OTHER_FILES.items():
        if name in files:
            download(label, name, files[name])

st.header("Use the folds")
say(
    "Download “Folds and table”, unzip it, and run either program there: both are in the zip. The folds count the "
    "rows of table.csv, which is your table as it was read, so use it in place of your own file.",
    "quiet",
)
for tab, language, snippet in zip(st.tabs(["Python", "R"]), ("python", "r"), (python_snippet, r_snippet), strict=True):
    tab.code(snippet(plan, example), language, height=380)

st.header("History of locks")
show_table(tables.lock_table(result.locks, result.lock.id))
say(sentences.inherited_sentence(plan), "quiet")
st.subheader("Every model and feature set scored")
show_table(tables.attempt_table(result.locks, result.lock.id))
say(sentences.LIMITS, "quiet")
