"""Hooks for MkDocs, which give the site what the manual links to outside its folder."""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[2]
LINK = re.compile(r"```.*?```|\]\((?!\w+:|#)([^)#\s]+)", re.DOTALL)
OUTER_PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
REFERENCES = {
    "python_reference.md": "# Python reference\n\n::: forcelink\n\n::: forcelink._calculator.Calculator\n",
    "cpp_reference.md": '# C++ reference\n\nDoxygen lists the <a href="cpp/annotated.html">classes</a> '
    'and the <a href="cpp/files.html">headers</a> of the library and of the SDK.\n',
}
LANGUAGES = {".json": "json", ".py": "python", ".m": "matlab", ".txt": "text"} | dict.fromkeys(
    (".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"), "cpp"
)


def place_in_site(path: str) -> str:
    """Of a path in the repository."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return OUTER_PAGES.get(path, f"source/{path}.md")


def listing(path: str) -> str:
    """A page with a source file, or with those of a folder."""
    whole = ROOT / path
    if not whole.exists():
        raise FileNotFoundError(f"the manual links to {path}")
    page = f"---\nsearch: {{exclude: true}}\n---\n# {path}\n\n"
    for file in sorted(whole.iterdir()) if whole.is_dir() else [whole]:
        page += f"## {file.name}\n\n"
        if file.is_file() and file.suffix in LANGUAGES:
            page += f"````{LANGUAGES[file.suffix]}\n{file.read_text(encoding='utf-8')}````\n\n"
    return page


def on_files(files: Any, config: Any) -> Any:
    pages = dict(REFERENCES)
    for page in [*OUTER_PAGES, *(f"docs/{file.name}" for file in ROOT.glob("docs/*.md"))]:

        def moved(link: re.Match[str], folder: str = posixpath.dirname(page)) -> str:
            if not link[1]:  # a block of code
                return link[0]
            path = posixpath.normpath(posixpath.join(folder, link[1]))
            if (place := place_in_site(path)).startswith("source/"):
                pages[place] = listing(path)
            return f"]({place}"

        text = LINK.sub(moved, (ROOT / page).read_text(encoding="utf-8"))
        pages[place_in_site(page)] = text
    for place, text in pages.items():
        if old := files.get_file_from_path(place):
            files.remove(old)
        files.append(File.generated(config, place, content=text))
    return files
