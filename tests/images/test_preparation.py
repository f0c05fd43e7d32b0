import numpy as np
import pytest
from PIL import Image
from skimage import color, metrics

from support import formulas
from support.networks import reference_lpips, reference_model, tensor
from support.scenes import ROOT, load, make_scene, read, save, texture


@pytest.fixture
def scene(tmp_path):
    return make_scene(tmp_path / "scan8", {"ours": 10}, views=1, size=(48, 61))


@pytest.fixture
def images(scene):
    return [load(scene / f"test/ours/{side}/00000.png") for side in ("renders", "gt")]


@pytest.fixture
def mask(scene):
    mask = texture(48, 61, seed=7)[..., 0] > 100
    mask[:20, :25] = False
    save(scene / "mask/00000.png", mask.astype(np.uint8) * 255)
    return mask


def stored(scene, variant):
    assert not (scene / "results.json").exists()
    return read(scene / f"results_{variant}.json")["ours"]


@pytest.mark.parametrize(
    ("arguments", "variant", "change"),
    [
        (["--crop_border", "4"], "border4", lambda image: image[4:-4, 4:-4]),
        (["--roi", "3,5,30,20"], "roi3-5-30-20", lambda image: image[5:25, 3:33]),
        (["--right-half"], "right", lambda image: image[:, 30:]),
        (["--luma", "--crop-border", "2"], "border2_luma", lambda image: color.rgb2ycbcr(image)[2:-2, 2:-2, :1]),
        (["--full-range-luma"], "luma-full", lambda image: color.rgb2yiq(image)[..., :1] * 255),
    ],
)
def test_each_step_has_files_and_a_signature_of_its_own(score, scene, images, arguments, variant, change):
    assert score(scene, *arguments).status == 0
    x, y = map(change, images)
    assert stored(scene, variant) == pytest.approx({"SSIM": formulas.ssim(x, y), "PSNR": formulas.psnr(x, y)}, abs=1e-5)
    signature = read(scene / f"evaluation_{variant}.json")["methods"]["ours"]["metrics"]["PSNR"]["signature"]
    assert signature.endswith("prepare:" + variant.replace("_", "+"))


@pytest.mark.parametrize("shift", [(3, -2), (-5, 0), (0, 0)])
def test_a_shift_is_found_undone_and_recorded(score, scene, shift):
    wide = texture(90, 100)
    save(scene / "test/ours/gt/00000.png", wide[10:80, 10:90])
    save(scene / "test/ours/renders/00000.png", wide[10 - shift[1] : 80 - shift[1], 10 - shift[0] : 90 - shift[0]])
    assert score(scene, "--align").status == 0
    assert stored(scene, "aligned")["PSNR"] == np.inf
    assert read(scene / "evaluation_aligned.json")["methods"]["ours"]["views"]["00000.png"]["shift"] == list(shift)


@pytest.mark.parametrize(("policy", "level"), [("black", 0), ("white", 255)])
def test_fill_policies(score, scene, images, mask, policy, level):
    assert score(scene, "--masks", scene / "mask", "--mask-policy", policy).status == 0
    x, y = (np.where(mask[..., None], image, level) for image in images)
    assert stored(scene, f"mask-{policy}") == pytest.approx(
        {"SSIM": formulas.ssim(x, y), "PSNR": formulas.psnr(x, y)}, abs=1e-5
    )
    view = read(scene / f"evaluation_mask-{policy}.json")["methods"]["ours"]["views"]["00000.png"]
    assert view["coverage"] == pytest.approx(mask.mean(), abs=1e-6)


@pytest.mark.parametrize("factor", [1, 4])
def test_dtu(score, scene, images, mask, factor):
    path = save(scene / "mask/00000.png", (mask.astype(np.uint8) * 255).repeat(factor, 0).repeat(factor, 1))
    soft = np.array(Image.open(path).resize((61, 48)))[..., None] / 255
    assert score(scene, "--protocol", "dtu").status == 0
    x, y = (image * soft + 255 * (1 - soft) for image in images)
    psnr, lpips = formulas.psnr(*(image[soft[..., 0] == 1] for image in images)), reference_lpips(x, y)
    sk = metrics.structural_similarity(x, y, data_range=255, channel_axis=2)
    avge = np.cbrt(10 ** (-psnr / 10) * np.sqrt(1 - sk) * lpips)
    expected = {"SSIM": formulas.ssim(x, y), "SSIM_sk": sk, "PSNR": psnr, "LPIPS": lpips, "AVGE": avge}
    assert stored(scene, "dtu") == pytest.approx(expected, abs=1e-5)


def test_dycheck(score, scene, images, mask, seeded_weights):
    assert score(scene, "--protocol", "dycheck", "--weights", seeded_weights).status == 0
    distances = reference_model("alex", spatial=True)(
        *(tensor(image * mask[..., None]) for image in images), normalize=True
    )
    expected = {
        "SSIM": formulas.dycheck_ssim(*images, mask),
        "PSNR": formulas.psnr(*(image[mask] for image in images)),
        "LPIPS": distances[0, 0][mask].mean().item(),
    }
    assert stored(scene, "dycheck") == pytest.approx(expected, abs=1e-5)
    assert "no definition under the dycheck" in score(scene, "--protocol", "dycheck", "--metrics", "UIQ").err


@pytest.mark.parametrize(
    ("pixels", "message"),
    [(None, "no mask"), (np.zeros((48, 61), np.uint8), "mask is empty"), (np.ones((24, 30), np.uint8), "30x24")],
)
def test_a_bad_mask_is_an_error(score, scene, mask, pixels, message):
    (scene / "mask/00000.png").unlink() if pixels is None else save(scene / "mask/00000.png", pixels)
    ran = score(scene, "--masks", "mask", "--mask-policy", "black")
    assert ran.status == 2 and message in ran.err and "00000.png" in ran.err


def test_masks_need_a_policy_and_a_new_mask_is_scored_again(score, scene, images, mask):
    assert "--mask-policy" in score(scene, "--masks", "mask").err
    score(scene, "--mask-policy", "dtu")
    save(scene / "mask/00000.png", (~mask).astype(np.uint8))
    score(scene, "--mask-policy", "dtu")
    assert stored(scene, "mask-dtu")["PSNR"] == pytest.approx(formulas.psnr(*(image[~mask] for image in images)))


@pytest.mark.parametrize(
    ("protocol", "border"), [("gsplat", None), ("nerfstudio", slice(5, -5)), ("nerfbaselines", slice(5, -5))]
)
def test_protocols_of_other_codebases(score, scene, images, seeded_weights, protocol, border):
    assert score(scene, "--protocol", protocol, "--weights", seeded_weights).status == 0
    similarity = formulas.ssim_map(*images, mode="mirror")[border, border].mean()
    values = stored(scene, protocol)
    assert (values["SSIM"], values["LPIPS"]) == pytest.approx(
        (similarity, reference_lpips(*images, "alex", True)), abs=1e-5
    )


def test_4dgaussians_has_that_forks_keys(score, tmp_path, seeded_weights):
    scene = make_scene(tmp_path / "hook", {"ours": 10}, views=1, size=(161, 170))
    assert score(scene, "--protocol", "4dgaussians", "--weights", seeded_weights).status == 0
    assert list(stored(scene, "4dgaussians")) == ["SSIM", "PSNR", "LPIPS-vgg", "LPIPS-alex", "MS-SSIM", "D-SSIM"]


def test_the_example_protocol(score, scene, images):
    assert score(scene, "--protocol", ROOT / "configs/super-resolution.yaml").status == 0
    x, y = (color.rgb2ycbcr(image)[4:-4, 4:-4, :1] for image in images)
    assert stored(scene, "super-resolution")["SSIM"] == pytest.approx(
        formulas.ssim_map(x, y)[5:-5, 5:-5].mean(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("metrics: [PSRN]", "Did you mean PSNR"),
        ("metrics: [PSNR]\npreparation: {crop: 3}", "crop"),
        ("metrics: [", "mine.yaml"),
    ],
)
def test_a_wrong_protocol_file(score, scene, tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    ran = score(scene, "--protocol", tmp_path / "mine.yaml")
    assert ran.status == 2 and message in ran.err


@pytest.mark.parametrize("crop", [["--roi", "0,0,999,9"], ["--crop-border", "99"]])
def test_a_dry_run_finds_a_crop_that_does_not_fit(score, scene, crop):
    ran = score(scene, *crop, "--dry-run")
    assert ran.status == 2 and crop[0] in ran.err
