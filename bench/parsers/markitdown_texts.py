"""Usage: markitdown_texts.py OUT FILE... Writes each file's text to OUT/N, counted from 0."""

import contextlib
import sys
from pathlib import Path

from markitdown import MarkItDown

converter = MarkItDown()
for index, file in enumerate(sys.argv[2:]):
    # A file that it cannot read counts as no text.
    with contextlib.suppress(Exception):
        Path(sys.argv[1], str(index)).write_text(converter.convert_local(file).text_content, encoding="utf-8")
