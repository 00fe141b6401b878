from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

RULE = "A leg ends on a double, at exactly zero."
DARTS = f"""\
---
name: darts-scoring
description: Scores a game of 501.
metadata:
  version: "1.10"
  keywords: darts, 飞镖
---
- {RULE}
"""


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(packed := BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
