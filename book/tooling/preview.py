"""Build some pages from their stored outputs: python -m book.tooling.preview [NAME ...]"""

import os
import subprocess
import sys
from pathlib import Path

import yaml

from book.tooling.chapters import ROOT


def main(names: list[str]) -> None:
    pages = {path.stem for kind in ("md", "ipynb") for path in ROOT.glob(f"book/*.{kind}")}
    if unknown := [name for name in names if name not in pages]:
        sys.exit(f"book/ has no page {unknown[0]}. A new chapter needs `make refresh` first.")
    folder = ROOT / "_build" / "preview" / (names[0] if names else "all")
    folder.mkdir(parents=True, exist_ok=True)
    first, *rest = dict.fromkeys([*(names or ["index", *sorted(pages)]), "references"])
    toc = {"format": "jb-book", "root": f"book/{first}"}
    listed = {"chapters": [{"file": f"book/{name}"} for name in rest]} if rest else {}
    (folder / "_toc.yml").write_text(yaml.safe_dump(toc | listed))
    build = [
        str(Path(sys.executable).with_name("jupyter-book")),
        "build",
        str(ROOT),
        "--all",
        "-n",
        "-q",
        "--path-output",
        str(folder),
    ]
    build += ["--toc", str(folder / "_toc.yml")]
    subprocess.run(
        build, env=os.environ | {"BOOK_PREVIEW": "1"}, check=True, stdout=subprocess.DEVNULL
    )
    print(folder / "_build" / "html" / "book" / f"{first}.html")


if __name__ == "__main__":
    main(sys.argv[1:])
