"""A Sphinx directive that documents rmcore's public names."""

import ast
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import rmcore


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


def setup(app: Sphinx) -> None:
    app.add_directive("public-names", PublicNames)
