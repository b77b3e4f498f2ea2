import pytest

from eigenblock.core.errors import EigenblockError
from eigenblock.core.methods import MethodName, MethodSpec, load_method
from eigenblock.core.methods.paper_parameters import PaperParameters


def test_saved_parameters_round_trip(tmp_path):
    parameters = PaperParameters(12, 6, 2.5, 0.25, 1.1, 3, 0.05, 1e-05, 7, (0, 1.5, 0, 1, 2))
    parameters.save(tmp_path / "saved.toml")
    assert PaperParameters.load(tmp_path / "saved.toml") == parameters


def test_partial_file_selects_the_paper_method_with_other_values_at_their_defaults(tmp_path):
    (tmp_path / "partial.toml").write_text("sigma = 1\n", encoding="utf-8-sig")
    method = load_method(parameters=tmp_path / "partial.toml")
    assert (method.name, method.parameters) == (MethodName.PAPER, PaperParameters(sigma=1.0))


@pytest.mark.parametrize(
    ("contents", "expected_text"),
    [
        (b"blocksize = 8", "blocksize: unknown key; the keys are block_size, "),
        (b"block_size = 7", "block_size: .*multiple of 4"),
        (b"block_size = 4000", "block_size: .*16"),
        (b"features = true", "features: .*integer"),
        (b"sigma = '1'", "sigma: .*number"),
        (b"sigma = nan", "sigma: "),
        (b"filter_size = 4", "filter_size: .*odd"),
        (b"band_weights = [1, 1]", "band_weights: .*5"),
        (b"band_weights = [1, 1, 1, 1, -1]", "band_weights: .*0"),
        (b"sigma", "line 1|end of document"),
        (b"\xff\xd8", "decode"),
        pytest.param(b"#" * 100_000, "larger than", id="large"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(tmp_path, contents, expected_text):
    (tmp_path / "invalid.toml").write_bytes(contents)
    with pytest.raises(EigenblockError, match=f"invalid.toml is not a valid parameter file: .*({expected_text})"):
        PaperParameters.load(tmp_path / "invalid.toml")


def test_parameters_conflict_with_another_method():
    with pytest.raises(EigenblockError, match="belong to the paper method"):
        MethodSpec.from_options("learned", parameters=PaperParameters())


@pytest.mark.parametrize("values", [{"features": 0}, {"filter_size": 4}, {"sigma": 0}, {"band_weights": (1, 2)}])
def test_method_rejects_parameters_outside_limits(values):
    with pytest.raises(ValueError, match=f"^{next(iter(values))}: "):
        load_method("paper", parameters=PaperParameters(**values))
