"""One self-contained HTML page: text, tables and embedded figures."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from rmcore.report.style import styled


class Page:
    """A report, built from top to bottom. All text is escaped, so ids and file names are safe."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._blocks: list[dict[str, Any]] = []
        self._pictures: dict[str, bytes] = {}

    def heading(self, text: str) -> None:
        self._blocks.append({"kind": "heading", "text": text})

    def paragraph(self, text: str) -> None:
        self._blocks.append({"kind": "paragraph", "text": text})

    def finding(self, text: str) -> None:
        """A paragraph that stands out: the answer that the reader came for."""
        self._blocks.append({"kind": "finding", "text": text})

    def bullets(self, texts: Iterable[str]) -> None:
        self._blocks.append({"kind": "bullets", "texts": list(texts)})

    def table(
        self, table: pd.DataFrame, caption: str, formats: dict[str, str] | None = None
    ) -> None:
        """A table without its index. `formats` maps a column to a format spec such as ".2f"."""
        specs = {name: ".4f" if table[name].dtype.kind == "f" else "" for name in table}
        specs |= formats or {}
        columns = [
            ["–" if pd.isna(cell) else format(cell, specs[name]) for cell in table[name]]
            for name in table
        ]
        self._blocks.append(
            {
                "kind": "table",
                "text": caption,
                "names": list(table),
                "numeric": [dtype.kind in "iuf" for dtype in table.dtypes],
                "rows": list(zip(*columns, strict=True)),
            }
        )

    @styled
    def figure(self, figure: Figure, name: str, caption: str) -> None:
        """Embed a figure. `write` also saves it as NAME.png."""
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=160)
        self._pictures[name] = picture.getvalue()
        encoded = base64.b64encode(picture.getvalue()).decode()
        width = round(100 * figure.get_figwidth())
        self._blocks.append({"kind": "figure", "text": caption, "png": encoded, "width": width})

    def html(self) -> str:
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        return templates.get_template("page.html").render(title=self.title, blocks=self._blocks)

    def write(self, folder: Path) -> None:
        """Write report.html, and each figure as a PNG file beside it."""
        (folder / "report.html").write_text(self.html(), encoding="utf-8", errors="replace")
        for name, picture in self._pictures.items():
            (folder / f"{name}.png").write_bytes(picture)
