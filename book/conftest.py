"""nbval skips a chapter whose data cannot be had, and says why."""

import os

import pytest

from book.tooling.chapters import Chapter


def pytest_collection_modifyitems(items):
    cells = [item for item in items if item.path.suffix == ".ipynb"]
    reasons = {name: Chapter(name).missing() for name in {cell.path.stem for cell in cells}}
    if cells:
        os.environ["BOOK_STRICT"] = "1"  # The chapters' kernels inherit it.
    for cell in cells:
        if reason := reasons[cell.path.stem]:
            cell.add_marker(pytest.mark.skip(reason=reason))
