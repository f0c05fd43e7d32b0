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


def scored(folder, psnr, truth, name="ours_30000", views=2, width=48, source=None, warnings=()):
    """As splateval 0.1 stored it, without the images. Equal `truth` stands for equal ground-truth pixels."""
    metric = {"signature": "psnr/1", "higher_is_better": True, "decimals": 2, "tolerance": 0.1, "mean": psnr}
    records = {
        f"{view:05}.png": {
            "width": width,
            "height": width * 2 // 3,
            "render": {"path": f"test/{name}/renders/{view:05}.png", "bytes": 1, "hash": "r"},
            "gt": {"path": f"test/{name}/gt/{view:05}.png", "bytes": 1, "hash": "g"},
            "gt_pixels": f"{truth}-{view}",
            "scores": {"PSNR": psnr},
        }
        for view in range(views)
    }
    method = {"status": "complete", "layout": "3dgs", "source": f"test/{name}/renders", "warnings": list(warnings)}
    methods = {name: method | {"metrics": {"PSNR": metric | {"views": views}}, "views": records}}
    document = {"format_version": 1, "scene": ".", "split": "test", "protocol": "3dgs", "methods": methods}
    write(folder / "evaluation.json", document)
    return trained_from(plain_results(folder, psnr, name=name), source)


def trained_from(folder, source):
    if source:
        write(folder / "cfg_args", f"Namespace(eval=True, source_path={source!r})")
    return folder


def ply(path, count, size, properties=("x",)):
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {name}\n" for name in properties) + "end_header\n"
    return sized(path, size, header.encode())


def sized(path, size, start=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path
