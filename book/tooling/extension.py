"""The book's Sphinx extension: which chapters run, and what is said of those that cannot."""

import os
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from book.tooling.chapters import Chapter, chapters, code_version


def keep_stored_outputs(app: Sphinx, config: Config) -> None:
    """Every chapter runs, unless its data is missing or this is a preview."""
    config.nb_execution_excludepatterns = [
        f"book/{chapter.twin.name}"
        for chapter in chapters()
        if "BOOK_PREVIEW" in os.environ or chapter.missing()
    ]


def notice(chapter: Chapter) -> nodes.admonition:
    """Says that the outputs are stored ones, and whether the code has moved on since."""
    run_with = chapter.stored().metadata.rmcore.run_with
    data = ", ".join(f"{name} ({checksum})" for name, checksum in run_with.data.items())
    since = (
        "The code has not changed since."
        if run_with.code == code_version()
        else f"The code has changed since (it is now {code_version()}), so a new run may differ."
    )
    shown = (
        "This chapter was not run for this build. "
        f"It shows outputs made with rmcore {run_with.code} on {data}. {since}"
    )
    return nodes.admonition(
        "",
        nodes.title(text="Stored outputs"),
        nodes.paragraph(text=shown),
        nodes.paragraph(text=f"{chapter.missing()} Then run “make book” again."),
        classes=["warning", "stored-outputs"],
    )


def mark_chapter(app: Sphinx, doctree: nodes.document) -> None:
    """Give each cell an anchor, and a stored chapter its notice."""
    for cell in doctree.findall(nodes.container):
        if "cell_index" in cell:
            cell["ids"].append(f"cell-{cell['cell_index']}")
    chapter = Chapter(Path(app.env.docname).name)
    if chapter in chapters() and "BOOK_PREVIEW" not in os.environ and chapter.missing():
        next(doctree.findall(nodes.section)).insert(1, notice(chapter))


def drop_thebe(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    """Thebe is unused, logs a console error, and is the one script that names another host."""
    context["script_files"] = [
        script for script in context["script_files"] if "thebe" not in repr(vars(script)).lower()
    ]


def setup(app: Sphinx) -> None:
    os.environ["BOOK_STRICT"] = "1"  # The chapters' kernels inherit it.
    app.connect("config-inited", keep_stored_outputs)
    app.connect("doctree-read", mark_chapter)
    app.connect("html-page-context", drop_thebe, priority=900)
    for part in ("citations", "command_help", "figures", "public_names", "quoted"):
        app.setup_extension(f"book.tooling.{part}")
