"""Automatic and manual approval of samples, on both database backends."""

import pytest
from support.gallery import PatchMethod, make_crop
from support.kiosk import register_test_member, submit_test_sample
from support.sources import IMAGE_DIRECTORY

from eigenblock.core.enrollment.batch import Enroller
from eigenblock.core.enrollment.file_reader import read_file_samples
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.errors import NotFoundError
from eigenblock.core.kiosk.sample_approval import (
    approve_sample,
    find_dependent_samples,
    list_pending_samples,
    reject_sample,
)


def test_auto_approval_requires_nearest_plausible_match(services):
    ada = register_test_member(services, "Ada", identity=1)
    assert not submit_test_sample(services, ada, make_crop(7)), (
        "nearest to the only member, but below candidate_threshold"
    )
    register_test_member(services, "Grace", identity=2)
    assert not submit_test_sample(services, ada, make_crop(2, 5)), (
        "above candidate_threshold, but nearest to another member"
    )
    assert services.gallery.get_person(ada.id).samples == 2
    genuine, impostor = make_crop(1, 5), make_crop(8)
    assert submit_test_sample(services, ada, FaceCrop(genuine.image // 2 + impostor.image // 2, genuine.landmarks))
    assert [sample.origin for sample in services.gallery.list_samples(ada.id)] == ["enrolled", "enrolled", "confirmed"]


def test_pending_samples_are_capped_approved_once_and_rejected(services):
    ada = register_test_member(services, "Ada")
    for identity in range(5):
        services.clock.advance(days=1)
        submit_test_sample(services, ada, make_crop(identity))
    first, second, third = list_pending_samples(services)
    approve_sample(services, first, PatchMethod())
    with pytest.raises(NotFoundError):
        approve_sample(services, first, PatchMethod())
    reject_sample(services, second)
    (sample,) = services.gallery.list_samples(ada.id)
    assert (sample.crop.image == make_crop(2).image).all()
    assert list_pending_samples(services) == [third]


@pytest.mark.parametrize("identity", [1, None])
def test_wrong_approval_does_not_approve_further_samples(services, identity):
    ada = register_test_member(services, "Ada", identity=identity)
    submit_test_sample(services, ada, make_crop(7))
    approve_sample(services, list_pending_samples(services)[0], PatchMethod())
    assert not any(submit_test_sample(services, ada, make_crop(7, index)) for index in range(1, 4))
    assert submit_test_sample(services, ada, make_crop(1, 5)) == (identity is not None)


def test_dependent_samples_exclude_genuine_and_unrelated_ones(services):
    ada, method = register_test_member(services, "Ada", identity=1), PatchMethod()
    with services.begin_transaction() as transaction:
        for index, identity in enumerate([7, 1, 7, 8, 7], 2):
            transaction.add_confirmed_sample(ada.id, make_crop(identity, index), method)
    samples = services.gallery.list_samples(ada.id)
    assert find_dependent_samples(method, samples, samples[2].id) == [samples[4], samples[6]]
    assert find_dependent_samples(method, samples, samples[3].id) == []
    assert find_dependent_samples(method, samples, samples[0].id) == []


def test_wrong_approval_does_not_admit_impostor_to_enrollment(services):
    enroller, impostor_path = Enroller(services.gallery), IMAGE_DIRECTORY / "grace_hopper.jpg"
    (result,) = enroller.enroll({"Ada": [IMAGE_DIRECTORY / "astronaut.jpg"]})
    (candidate,) = read_file_samples(enroller.method, impostor_path).candidates
    with services.begin_transaction() as transaction:
        transaction.add_confirmed_sample(result.person.id, candidate.crop, enroller.method)
    (result,) = enroller.enroll({"Ada": [impostor_path]})
    assert [path for path, _ in result.refused] == [impostor_path]
