"""Result files as other programs write them."""

import json

MIP = ["bicycle", "flowers", "garden", "stump", "treehill", "room", "counter", "kitchen", "bonsai"]


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document), encoding="utf-8")
    return path


def plain_results(folder, psnr, views=None, name="ours_30000", **others):
    """With `views`, a list of PSNR values, also per_view.json."""
    write(folder / "results.json", {name: {"PSNR": psnr, **others}})
    if views:
        write(folder / "per_view.json", {name: {"PSNR": {f"{n:05}.png": value for n, value in enumerate(views)}}})
    return folder
