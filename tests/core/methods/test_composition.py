import numpy as np
import pytest
from support.faces import METHOD, build_snapshot, detect_orl_face, get_names, render_scene

from eigenblock.core.errors import EigenblockError
from eigenblock.core.faces.alignment import align_face
from eigenblock.core.frames import Frame
from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.policy import MatchPolicy
from eigenblock.core.matching.snapshot import EMPTY_SNAPSHOT, GallerySnapshot, ModelMismatchError
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method, MethodName, MethodSpec, load_method
from eigenblock.core.pipeline import Pipeline


class PixelEmbedder:
    """Normalized cross-correlation of aligned faces. It has the descriptor size of the learned embedder."""

    model_version = "pixels-1"
    descriptor_size = 192

    def compute_descriptor(self, image, landmarks):
        pixels = align_face(image, landmarks, 12, 16, 6, 5).ravel().astype(np.float32)
        pixels -= pixels.mean()
        return pixels / np.linalg.norm(pixels)

    def compute_similarity(self, descriptor, references):
        return references @ descriptor

    def is_reliable(self, descriptor):
        return True

    def compute_person_similarities(self, descriptor, snapshot):
        return self.compute_similarity(descriptor, snapshot.descriptors.reshape(-1, self.descriptor_size))


PIXEL_POLICY = MatchPolicy(lambda similarities: similarities, dict.fromkeys(Strictness, 0.9), 0.85, 0.01, 0.85)
PIXEL_METHOD = Method(MethodName.LEARNED, METHOD.detector, PixelEmbedder(), PIXEL_POLICY)


def test_pipeline_runs_custom_embedder_with_shipped_detector():
    pipeline = Pipeline(PIXEL_METHOD)
    pipeline.warm_up()
    (face,) = pipeline.process(Frame.of_still(render_scene("s05"))).faces
    pipeline.roster = GallerySnapshot.from_people("pixels-1", [("1", "Ada", [face.descriptor])])
    images = [render_scene("s05"), render_scene("s05", x=162), render_scene("s06")]
    results = [pipeline.process(Frame.of_video(image, index, index / 30)) for index, image in enumerate(images)]
    assert list(map(get_names, results)) == [["Ada"], ["Ada"], [None]]


@pytest.mark.parametrize("method", [PIXEL_METHOD, load_method("paper")], ids=["same size", "different size"])
def test_snapshot_of_another_model_is_rejected(method):
    snapshot, pipeline = build_snapshot("s05"), Pipeline(method)
    message = f"built for model '{snapshot.model_version}'.* uses model '{method.embedder.model_version}'"
    with pytest.raises(ModelMismatchError, match=message):
        method.identify(np.ones(method.embedder.descriptor_size, np.float32), snapshot)
    with pytest.raises(ModelMismatchError, match=message):
        Pipeline(method, snapshot)
    with pytest.raises(EigenblockError, match=message):
        pipeline.roster = snapshot
    assert pipeline.roster is EMPTY_SNAPSHOT


@pytest.mark.parametrize("has_usable_quality", [True, False])
@pytest.mark.parametrize("method_name", MethodSpec().available_names)
def test_empty_snapshot_is_valid_for_every_model(method_name, has_usable_quality):
    method = load_method(method_name)
    descriptor = np.ones(method.embedder.descriptor_size, np.float32)
    decision = method.identify(descriptor, EMPTY_SNAPSHOT, has_usable_quality=has_usable_quality)
    assert decision.reason is Reason.EMPTY_GALLERY


def test_low_quality_face_has_candidates_but_no_identity():
    descriptor, snapshot = detect_orl_face("s05", 1).descriptor, build_snapshot("s05", "s06")
    usable, unusable = (METHOD.identify(descriptor, snapshot, has_usable_quality=flag) for flag in (True, False))
    assert (usable.person.name, usable.is_plausible) == ("s05", True)
    assert (unusable.reason, unusable.person, unusable.is_plausible) == (Reason.LOW_QUALITY, None, False)
    assert unusable.candidates == usable.candidates
