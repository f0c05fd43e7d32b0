"""Lets MkDocs build pages whose links are written for reading in the repository."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
TOP_PAGES = {"README.md": "index.md", "CONTRIBUTING.md": "CONTRIBUTING.md", "CHANGELOG.md": "CHANGELOG.md"}


def on_files(files, config):
    """Adds the pages at the top of the repository, and the files outside docs/ that pages link to."""
    outside = {
        target for page in (ROOT / "docs").glob("*.md") for target in re.findall(r"\]\(\.\./([^)#]+)", page.read_text())
    }
    for name in sorted(outside | TOP_PAGES.keys()):
        if (ROOT / name).is_file():
            files.append(File.generated(config, TOP_PAGES.get(name, name), abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown, **_):
    """A site has no folders to show, so a link to one becomes its text."""
    markdown = re.sub(r"\[([^]]*)\]\(\.\./([^)]*)\)", lambda m: m[1] if (ROOT / m[2]).is_dir() else m[0], markdown)
    return re.sub(r"\]\((?:\.\./|docs/)", "](", markdown).replace("](README.md", "](index.md")
