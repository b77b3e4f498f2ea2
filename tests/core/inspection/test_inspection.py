import numpy as np
import pytest
from support.paper import ASTRONAUT_PATH, crop_first_face, read_astronaut

from eigenblock.core.demo.source import DemoSource
from eigenblock.core.gallery.store import Gallery
from eigenblock.core.inspection.block_report import BlockReport
from eigenblock.core.inspection.inspector import InspectionRequest, Inspector
from eigenblock.core.inspection.scene import Scene
from eigenblock.core.methods import MethodName, MethodSpec, load_method
from eigenblock.core.sources import open_file


@pytest.mark.parametrize("method_name", MethodSpec().available_names)
def test_deciding_rule_matches_the_class_and_features_reconstruct_the_block(method_name):
    blocks = load_method(method_name).detector.compute_block_features(read_astronaut())
    reports = [BlockReport.from_blocks(blocks, 7, *cell) for cell in np.ndindex(blocks.get_level(7).classes.shape)]
    for report in reports:
        assert report.rule_descriptions[report.deciding_rule_index].class_name == report.class_name
    reliable_reports = [report for report in reports if report.eigenblocks is not None]
    squared_error = sum(np.square(report.reconstruct_pixels() - report.pixels).sum() for report in reliable_reports)
    assert squared_error < 0.5 * sum(report.pixels.var() * report.pixels.size for report in reliable_reports)


def test_selected_face_is_retained_when_another_face_moves_to_the_clicked_position():
    inspector, source = Inspector(), DemoSource()
    inspector.prepare_pipeline(MethodSpec())
    request = InspectionRequest(include_template_match=False, face_position=source.get_card_pose(2, 0)[:2])
    first_face = inspector.inspect_frame(source.read(), request).identity.face
    for index in range(3, 180, 3):
        source.seek(index)
        inspection = inspector.inspect_frame(source.read(), request)
    nearest_face = min(inspection.result.faces, key=lambda face: abs(face.eyes[:, 0].mean() - request.face_position[0]))
    assert inspection.identity.face.track == first_face.track != nearest_face.track


def test_find_peak_near_returns_the_highest_cell_within_the_radius():
    inspector = Inspector()
    inspector.prepare_pipeline(MethodSpec(MethodName.PAPER))
    scene = Scene(inspector.inspect_frame(open_file(ASTRONAUT_PATH).frame, InspectionRequest()))
    highest_cell = scene.find_peak_near(100, 400, radius=10)
    assert highest_cell not in scene.displayed_peaks
    assert highest_cell.score > scene.find_peak_near(100, 400, radius=0).score


def test_prepare_pipeline_reloads_the_snapshot_only_after_a_gallery_change(tmp_path):
    frame, request = open_file(ASTRONAUT_PATH).frame, InspectionRequest()
    with Gallery(tmp_path / "gallery.db") as gallery:
        inspector = Inspector(gallery)
        assert inspector.prepare_pipeline(MethodSpec())
        assert not inspector.prepare_pipeline(MethodSpec())
        assert inspector.inspect_frame(frame, request).identity.face.label == "Unknown"
        with gallery.change() as transaction:
            transaction.add_person("Ada", [crop_first_face(read_astronaut())])
        assert inspector.prepare_pipeline(MethodSpec())
        assert inspector.inspect_frame(frame, request).identity.face.label == "Ada"
