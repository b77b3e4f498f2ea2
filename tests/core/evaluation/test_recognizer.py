import cv2
import pytest
from support.sources import IMAGE_DIRECTORY, create_scene

from eigenblock.core.evaluation.recognizer import PipelineRecognizer, create_prediction
from eigenblock.core.frames import Frame
from eigenblock.core.methods import load_method
from eigenblock.core.pipeline import Pipeline


@pytest.mark.parametrize("method_name", ["learned", "paper"])
def test_still_predictions_equal_those_of_one_pipeline_per_gallery(method_name):
    recognizer = PipelineRecognizer(load_method(method_name))
    samples = {
        name: recognizer.extract_samples([IMAGE_DIRECTORY / "orl" / name / "01.png"])[0] for name in ("s05", "s10")
    }
    galleries = [recognizer.build_gallery(people) for people in (samples, {"s10": samples["s10"]}, {})]
    sharp = create_scene("s05", 2)
    frames = [Frame.of_still(image) for image in (sharp, cv2.GaussianBlur(sharp, (0, 0), 4), create_scene())]
    pipelines = [Pipeline(recognizer.method, snapshot) for snapshot in galleries]
    expected = [
        [list(map(create_prediction, pipeline.process(frame).faces)) for pipeline in pipelines] for frame in frames
    ]
    assert list(recognizer.predict_frames(frames, galleries)) == expected
    assert expected[1][0][0].rejection_reason == "blurred"
