import hashlib
import os
import socket
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy
import torch

from splateval.cli.weights import NETS
from splateval.errors import WeightsError
from splateval.metrics.backbones import load_network
from splateval.metrics.weights import FILES
from support import networks
from support.scenes import read


@pytest.fixture(scope="module")
def vgg():
    return FILES["vgg"].tensors(None)


@pytest.fixture
def offline(vgg, tmp_path, monkeypatch):
    """A machine with empty caches and no network."""

    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setenv("SPLATEVAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.delenv("SPLATEVAL_WEIGHTS", raising=False)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)


def same(a, b):
    return a.keys() == b.keys() and all(np.array_equal(a[key], b[key]) for key in a)


@pytest.mark.parametrize("net", ["vgg", "alex", "squeeze"])
def test_heads_equal_the_packages(net, seeded_weights):
    heads = [layer.head for layer in load_network(net, seeded_weights).layers if layer.head is not None]
    for ours, layer in zip(heads, networks.reference_model(net).lins, strict=True):
        np.testing.assert_array_equal(ours, layer.model[-1].weight.flatten())


@pytest.mark.parametrize("cache_is_writable", [True, False])
def test_torch_cache_needs_no_network(vgg, offline, tmp_path, cache_is_writable):
    path = tmp_path / "torch/hub/checkpoints/vgg16-397923af.pth"
    path.parent.mkdir(parents=True)
    state = {key: torch.tensor(value) for key, value in vgg.items()} | {"classifier.0.bias": torch.ones(3)}
    torch.save(state, path, _use_new_zipfile_serialization=False)
    if not cache_is_writable:
        (tmp_path / "cache").touch()
    assert same(FILES["vgg"].tensors(None), vgg)
    assert same(FILES["vgg"].tensors(None), vgg)


def test_no_weights_and_no_network_says_how_to_prepare(offline):
    with pytest.raises(WeightsError, match=r"HF_ENDPOINT.*splateval weights --dir"):
        FILES["vgg"].tensors(None)


def test_a_prepared_folder_serves_an_offline_machine(cli, scene, tmp_path, request, monkeypatch):
    assert cli("weights", "--dir", tmp_path / "carried").status == 0
    request.getfixturevalue("offline")
    monkeypatch.setenv("SPLATEVAL_WEIGHTS", str(tmp_path / "carried"))
    monkeypatch.setattr("splateval.backends.choice.should_compile", lambda *_: False)
    assert cli("score", "-m", scene).status == 0
    assert "LPIPS" in read(scene / "results.json")["ours_7000"]


@pytest.mark.parametrize("damage", ["changed", "incomplete", "truncated", "absent"])
def test_wrong_weights_are_refused_and_the_rest_is_scored(vgg, cli, scene, tmp_path, damage):
    tensors = {key: value + (damage == "changed" and key == "features.28.bias") for key, value in vgg.items()}
    data = safetensors.numpy.save(dict(list(tensors.items())[damage == "incomplete" :]))
    if damage != "absent":
        (tmp_path / "model.safetensors").write_bytes(data[: len(data) // (1 + (damage == "truncated"))])
    ran = cli("score", "-m", scene, "--weights", tmp_path)
    assert ran.status == 2 and "splateval weights" in ran.err and str(tmp_path) in ran.err
    assert list(read(scene / "results.json")["ours_7000"]) == ["SSIM", "PSNR"]


def test_a_pickle_with_code_is_not_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"features.0.weight": Payload()}, tmp_path / FILES["vgg"].name)
    with pytest.raises(WeightsError):
        FILES["vgg"].tensors(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_other_networks_are_downloaded_and_verified(seeded_weights, offline, cli, tmp_path):
    assert cli("weights", "--dir", tmp_path / "carried", "--nets", "squeeze").status == 0
    path = FILES["squeeze"].fetch(tmp_path / "carried")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(WeightsError, match="damaged"):
        FILES["squeeze"].fetch(tmp_path / "carried")


def test_without_hugging_face_torchvisions_address_serves(vgg, offline, tmp_path, capsys):
    torch.save({key: torch.tensor(value) for key, value in vgg.items()}, draft := tmp_path / "draft")
    served = draft.rename(tmp_path / f"vgg16-{hashlib.sha256(draft.read_bytes()).hexdigest()[:8]}.pth")
    assert same(replace(FILES["vgg"], url=served.as_uri()).tensors(None), vgg)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-400] + bytes(400), lambda _: b""])
def test_torch_reads_a_file_once_and_again_if_its_extract_is_damaged(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("SPLATEVAL_CACHE", str(tmp_path))
    loads, load = [], torch.load
    monkeypatch.setattr(torch, "load", lambda *a, **options: loads.append(options) or load(*a, **options))
    heads = FILES["lpips-alex"].tensors(None)
    assert same(FILES["lpips-alex"].tensors(None), heads) and len(loads) == 1 and loads[0]["weights_only"]
    (extract,) = tmp_path.glob("weights/*")
    extract.write_bytes(damage(extract.read_bytes()))
    assert same(FILES["lpips-alex"].tensors(None), heads) and len(loads) == 2


def test_a_missing_package_is_named():
    with pytest.raises(WeightsError, match=r"pip install .* no-such-package"):
        replace(FILES["dists"], requirement="no-such-package==1").fetch(None)


def test_the_command_offers_every_file_that_is_downloaded():
    assert set(NETS) == {file.net for file in FILES.values() if "://" in file.url}
