import io

import numpy as np
import pytest

from mahaviz.data.read import table_in
from mahaviz.data.write.source_file import SourceFile
from mahaviz.spec import Limits, ReadOptions


@pytest.fixture
def patched():
    """A file with some cells changed and rows removed, by their places in its table; and the
    notices by their codes."""

    def patch(data, changes=None, removed=(), **options):
        table = table_in(data, "file", ReadOptions(**options), Limits(), None)
        source, changes = SourceFile(lambda: data, table), changes or {}
        removed = np.array(removed, np.intp)
        source.write(
            source.patch(table.with_cells(changes), changes, removed), file := io.BytesIO()
        )
        return file.getvalue(), {notice.code: notice for notice in source.notices(changes, removed)}

    return patch
