"""Writes the report: one page with its styles, scripts and data inside, and a folder of images."""

import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import jinja2

from splateval import __version__
from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.present.html.document import Document, Json
from splateval.present.html.gallery import Gallery
from splateval.present.html.options import ImageOptions
from splateval.present.html.view_selection import SelectedView, select_views, worst_views
from splateval.present.tables.config import TableConfig
from splateval.study.model import Study
from splateval.study.views import SceneViews

_ASSETS = Path(__file__).with_name("assets")
_STYLES = ("base", "tables", "charts", "viewer", "media")
_GENERATOR = b'<meta name="generator" content="splateval'
_IMPORT = re.compile(r'(?<= from ")\.[./\w]+(?=";)')


def write_report(
    folder: Path,
    study: Study,
    config: TableConfig,
    options: ImageOptions,
    *,
    selected: list[SelectedView] | None = None,
    gate: Json | None = None,
    advanced: Callable[[float], object] = lambda share: None,
) -> Gallery:
    """`selected` replaces the choice of views, and `gate` puts a verdict at the top."""
    page = folder / "index.html"
    if page.is_file() and _GENERATOR not in page.read_bytes():
        raise InputError(f"{page} exists and is not a report of splateval. Name another folder.")
    scenes = [SceneViews(study, scene, config.split) for scene in study.scenes]
    document = Document(study, config, scenes)
    worst = worst_views(scenes, study) if selected is None else []
    selected = select_views(scenes, study) if selected is None else selected
    gallery = Gallery(folder, study, scenes, options)
    gallery.fill(selected, worst, advanced)
    data = document.as_json(gallery, selected) | {"title": folder.resolve().name, "gate": gate}
    write_atomically({page: _page(data).encode(errors="replace")})
    gallery.finish()
    return gallery


def _page(data: Json) -> str:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template("index.html").render(
        version=__version__, styles=_STYLES, import_map=_import_map(), document=data
    )


def _import_map() -> Json:
    """Browsers load no module from a file, so the page holds each as a data address, under a name of its own."""
    scripts = _ASSETS / "scripts"
    modules = {f"report/{path.relative_to(scripts).as_posix()}": path for path in sorted(scripts.rglob("*.js"))}
    return {"imports": {name: _data_address(name, path) for name, path in modules.items()}}


def _data_address(name: str, path: Path) -> str:
    def resolved(relative: re.Match[str]) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative[0]))

    source = _IMPORT.sub(resolved, path.read_text(encoding="utf-8"))
    return "data:text/javascript," + quote(f"{source}//# sourceURL={name}", safe=" (){}[],;:=.")
