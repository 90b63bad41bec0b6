"""The book's Sphinx extension: stored chapters, traceable numbers, figure data and the API."""

import ast
import os
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.ext.glue.crossref import read_glue_cache
from myst_nb.ext.glue.roles import PasteTextRole
from myst_nb.ext.glue.utils import create_pending_glue_ref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx.util.logging import getLogger

import rmcore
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


@cache
def origins() -> dict[str, tuple[str, str]]:
    """For each glued key in the book, the chapter and the cell that compute it."""
    found: dict[str, tuple[str, str]] = {}
    for chapter in chapters():
        for cell in chapter.stored().cells if chapter.twin.exists() else []:
            for output in cell.get("outputs", []):
                key = output.get("metadata", {}).get("scrapbook", {}).get("name")
                if key and found.setdefault(key, (chapter.name, cell.id))[0] != chapter.name:
                    getLogger(__name__).warning(f"{chapter.name} glues {key} a second time.")
    return found


class GluedText(PasteTextRole):
    """{glue:text}`key` finds its key in any chapter, and links to the cell behind it."""

    text: str

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if self.text not in origins():
            return super().run()
        page, cell = origins()[self.text]
        if page != Path(self.document.settings.env.docname).name:
            self.text = f"{page}.ipynb::{self.text}:s"
        value, messages = super().run()
        link = nodes.reference("", "", *value, refuri=f"{page}.html#{cell}", internal=True)
        link.attributes.update(classes=["computed"], reftitle="Go to the cell that computes this")
        return [link], messages


class ChapterFigure(SphinxDirective):
    """Shows a chapter's figure again on another page. The content is its caption."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        if (name := self.arguments[0]) not in origins():
            raise self.error(f"No chapter shows a figure named {name}.")
        page = f"{origins()[name][0]}.ipynb"
        image = create_pending_glue_ref(self.state.document, *self.get_source_info(), page, name)
        caption, messages = self.parse_inline(" ".join(self.content), lineno=self.lineno)
        return [nodes.figure("", image, nodes.caption("", "", *caption), shows=name), *messages]


def finish_figures(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Give each figure its caption as alt text, and a link to its data."""
    for figure in doctree.findall(nodes.figure):
        if (caption := figure.next_node(nodes.caption)) is None:
            continue
        for image in figure.findall(nodes.image):
            image.setdefault("alt", caption.astext())
        file_name = f"{figure.get('shows') or ''.join(figure['names'])}.csv"
        if file_name in origins():
            glued = read_glue_cache(
                app.env.mystnb_config.output_folder,  # type: ignore[attr-defined]
                f"book/{origins()[file_name][0]}",
            )
            if file_name not in glued:  # A preview without that chapter.
                continue
            path = Path(app.outdir, "_data", file_name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(ast.literal_eval(glued[file_name]["data"]["text/plain"]), "utf-8")
            link = f' <a class="figure-data" href="../_data/{file_name}" download>Data (CSV)</a>'
            caption += nodes.raw("", link, format="html")


class PublicNames(SphinxDirective):
    """Documents the public names that come from the given parts of rmcore, module by module."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        stub = ast.parse(Path(rmcore.__file__).with_suffix(".pyi").read_text())
        names = [
            alias.name
            for part in self.arguments[0].split()
            for line in stub.body
            if isinstance(line, ast.ImportFrom) and f"{line.module}.".startswith(f"{part}.")
            for alias in line.names
        ]
        return self.parse_text_to_nodes("\n\n".join(map(autodoc_directive, names)))


def autodoc_directive(name: str) -> str:
    value = getattr(rmcore, name)
    if isinstance(value, type):
        return f".. autoclass:: rmcore.{name}\n   :members:"
    if callable(value):
        return f".. autofunction:: rmcore.{name}"
    return f".. data:: rmcore.{name}\n\n   {', '.join(each.__name__ for each in value)}"


def drop_thebe(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    """Thebe is unused, logs a console error, and is the one script that names another host."""
    context["script_files"] = [
        script for script in context["script_files"] if "thebe" not in repr(vars(script)).lower()
    ]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", keep_stored_outputs)
    app.connect("doctree-read", mark_chapter)
    app.connect("doctree-resolved", finish_figures)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.add_role_to_domain("glue", "text", GluedText(), override=True)
    app.add_directive("chapter-figure", ChapterFigure)
    app.add_directive("public-names", PublicNames)
