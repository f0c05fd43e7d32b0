"""Lets MkDocs build pages whose links are written for reading in the repository."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
TOP_PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "CONTRIBUTING.md", "CHANGELOG.md": "CHANGELOG.md"}
# The theme keeps a table's cell on one line, which hides the ends of sentences.
STYLE = """
.rst-content .wy-table-responsive table td { white-space: normal; }
.rst-content td code { display: inline-block; vertical-align: middle; }
.wy-nav-content { max-width: 1000px; }
"""


def on_files(files, config):
    """Adds the pages at the top of the repository, the files outside docs/ that pages link to, and the style."""
    outside = {
        target for page in (ROOT / "docs").glob("*.md") for target in re.findall(r"\]\(\.\./([^)#]+)", page.read_text())
    }
    for name in sorted(outside | TOP_PAGES.keys()):
        if (ROOT / name).is_file():
            files.append(File.generated(config, TOP_PAGES.get(name, name), abs_src_path=str(ROOT / name)))
    files.append(File.generated(config, "manual.css", content=STYLE))
    return files


def on_page_markdown(markdown, page, **_):
    """The site's root holds both docs/ and the repository's top. A link to a folder becomes its text."""
    if "/" in page.file.src_uri:
        return markdown.replace("../docs/", "../")
    markdown = re.sub(r"\[([^]]*)\]\(\.\./([^)]*)\)", lambda m: m[1] if (ROOT / m[2]).is_dir() else m[0], markdown)
    return re.sub(r"\]\((?:\.\./|docs/)", "](", markdown).replace("](README.md", "](index.md")
