"""What Jupyter shows: progress bars, pictures and reports."""

from __future__ import annotations

import html
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_QUIET_SECONDS = 0.5
_MOST_TYPES_SHOWN = 12


class ProgressBar:
    """It appears once a run has lasted for a moment. All the runs of one cell share one line."""

    _lines: dict[int, Any] = {}

    def __init__(self, shell: Any, first_step: int) -> None:
        self._cell: int = shell.execution_count
        self._first_step = first_step
        self._start = time.monotonic()

    @staticmethod
    def in_notebook(first_step: int) -> ProgressBar | None:
        """None outside a kernel, and on threads whose output belongs to no cell."""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        is_shown = hasattr(shell, "kernel") and threading.current_thread() is threading.main_thread()
        return ProgressBar(shell, first_step) if is_shown else None

    def __call__(self, step: int, last_step: int) -> None:
        seconds = time.monotonic() - self._start
        done, total = step - self._first_step, last_step - self._first_step
        if seconds < _QUIET_SECONDS or done <= 0:
            return
        timing = f"{seconds:.0f} s" if done == total else f"{seconds * (total - done) / done:.0f} s left"
        text = f"step {step:,} of {last_step:,}, {done / seconds:,.0f} steps/s, {timing}"
        bar = {"text/plain": text, "text/html": f'<progress value="{done}" max="{total}"></progress> {text}'}
        if self._cell in self._lines:
            self._lines[self._cell].update(bar, raw=True)
        else:
            line = sys.modules["IPython.display"].display(bar, raw=True, display_id=True)
            ProgressBar._lines = {self._cell: line}


@dataclass(frozen=True)
class Report:
    """A run's page, which a notebook shows inline."""

    file: Path

    def _repr_html_(self) -> str:
        page = html.escape(self.file.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 800px; border: 0"></iframe>'


def listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_TYPES_SHOWN]) + (", ..." if len(names) > _MOST_TYPES_SHOWN else "")


def card(picture_url: str, facts: Mapping[str, str]) -> str:
    """A picture beside a table. Empty facts are left out."""
    picture = f'<img src="{picture_url}" alt="The particles in their box" width="320">' if picture_url else ""
    rows = "".join(
        f"<tr><th>{name}</th><td>{html.escape(text)}</td></tr>" for name, text in facts.items() if text
    )
    return f'<div style="display: flex; gap: 1em; align-items: center">{picture}<table>{rows}</table></div>'
