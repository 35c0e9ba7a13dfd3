"""Usage: draw_gallery.py REPORT...

Takes the picture out of each example's report, and saves it small for the gallery, by the name of its folder.
"""

import base64
import io
import re
import sys
from pathlib import Path

from PIL import Image

for report in map(Path, sys.argv[1:]):
    [data] = re.findall(r"image/png;base64,([^']*)'", report.read_text(encoding="utf-8"))
    picture = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
    picture.thumbnail((220, 220), Image.Resampling.LANCZOS)
    picture.save(Path(__file__).parents[1] / f"gallery/{report.resolve().parent.name}.jpg", quality=85)
