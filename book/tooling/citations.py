"""A notebook cites by a plain link, [Holm 1979](references.bib#holm1979), which any viewer shows.

In the book, that link leads to the entry on the page of references.
"""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from book.tooling.chapters import ROOT

CITATION = re.compile(r"\[([^\]\n]+)\]\(references\.bib#(\w+)\)")


def link_citations(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == "book/references":
        # The bibliography knows only of citations by role, so it is given the linked ones as keys.
        scripts = "".join(path.read_text("utf-8") for path in ROOT.glob("notebooks/*.py"))
        keys = sorted({key for _, key in CITATION.findall(scripts)})
        source[0] = source[0].replace("{bibliography}", "\n".join(["{bibliography}", "", *keys]))
    if str(app.env.doc2path(docname)).endswith(".ipynb"):
        # Single quotes are safe within the notebook's JSON.
        source[0] = CITATION.sub(r"<a href='references.html#\2'>\1</a>", source[0])


def anchor_entries(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    domain: Any = app.env.get_domain("cite")
    keys = {entry.citation_id: entry.key for entry in domain.citations}
    for citation in doctree.findall(nodes.citation):
        citation["ids"] += [keys[each] for each in citation["ids"] if each in keys]


def setup(app: Sphinx) -> None:
    app.connect("source-read", link_citations)
    app.connect("doctree-resolved", anchor_entries)
