import numpy as np
import pytest
from sqlalchemy import update
from support.gallery import PatchEmbedder, PatchMethod, enroll_person, make_crop

from eigenblock.core.gallery import descriptor_cache, schema
from eigenblock.core.gallery.errors import GalleryError
from eigenblock.core.methods import MethodName


def assert_snapshot_matches_reference(gallery, method):
    """Compare with descriptors computed directly from the samples."""
    snapshot = gallery.roster(method)
    assert snapshot.model_version == method.embedder.model_version
    people = [person for person in gallery.people() if person.samples]
    assert sorted(zip(snapshot.ids, snapshot.names, strict=True)) == sorted(
        (person.id, person.name) for person in people
    )
    for index, person_id in enumerate(snapshot.ids):
        crops = [sample.crop for sample in gallery.list_samples(person_id)]
        assert np.array_equal(
            snapshot.get_descriptors(index),
            [method.embedder.compute_descriptor(crop.image, crop.landmarks) for crop in crops],
        )


def count_rebuilt_descriptors(gallery, method, **options):
    initial_count = method.descriptor_count
    gallery.roster(method, **options)
    return method.descriptor_count - initial_count


def test_snapshot_matches_reference_after_random_changes(gallery):
    rng, method = np.random.default_rng(5), PatchMethod()
    for step in range(30):
        people = gallery.people()
        person = people[rng.integers(len(people))] if people else None
        samples = gallery.list_samples(person.id) if person else []
        with gallery.change() as transaction:
            match rng.integers(6):
                case 0 if person:
                    transaction.forget(person.id)
                case 1 if person:
                    transaction.add_confirmed_sample(person.id, make_crop(step), method)
                case 2 if samples:
                    transaction.remove_sample(samples[0].id)
                case 3 if person:
                    transaction.rename(person.id, f"Renamed {step}")
                case _:
                    transaction.add_person(
                        f"Subject {step}", [make_crop(step, sample_index) for sample_index in range(step % 3)]
                    )
        assert_snapshot_matches_reference(gallery, method)


def test_snapshot_has_kernel_memory_layout(gallery):
    enroll_person(gallery, "Ada")
    descriptors = gallery.roster(PatchMethod()).descriptors
    assert (
        descriptors.dtype == np.float32
        and descriptors.flags.c_contiguous
        and descriptors.flags.writeable
        and descriptors.flags.aligned
    )


def test_methods_are_cached_independently(gallery):
    enroll_person(gallery, "Ada", sample_count=3)
    learned, paper = PatchMethod(), PatchMethod(name=MethodName.PAPER, patch_size=8)
    assert [count_rebuilt_descriptors(gallery, method) for method in (learned, paper, learned, paper)] == [3, 3, 0, 0]


def test_new_model_version_rebuilds_cache_with_progress(gallery, monkeypatch):
    monkeypatch.setattr(descriptor_cache, "REBUILD_BATCH_SIZE", 2)
    for person_seed in range(5):
        enroll_person(gallery, "Ada", person_seed)
    enroll_person(gallery, "No face", sample_count=0)
    gallery.roster(PatchMethod())
    retrained, steps = PatchMethod("second", patch_size=8), []
    for _ in range(2):
        gallery.roster(retrained, lambda *step: steps.append(step))
    assert steps == [(2, 5), (4, 5), (5, 5)]
    assert_snapshot_matches_reference(gallery, retrained)


def test_update_cache_false_preserves_cache(gallery):
    enroll_person(gallery, "Ada")
    gallery.roster(PatchMethod())
    assert count_rebuilt_descriptors(gallery, PatchMethod("experiment"), update_cache=False) == 2
    assert count_rebuilt_descriptors(gallery, PatchMethod()) == 0


def test_samples_changed_during_rebuild_are_not_cached(gallery):
    ada, other = enroll_person(gallery, "Ada", 1), enroll_person(gallery, "Other", 2)

    class InterferingEmbedder(PatchEmbedder):
        def compute_descriptor(self, image, landmarks):
            if not self.descriptor_count:
                with gallery.change() as transaction:
                    transaction.add_samples(ada.id, [make_crop(1, 9)])
                    transaction.forget(other.id)
            return super().compute_descriptor(image, landmarks)

    method = PatchMethod()
    method.embedder = InterferingEmbedder("first", 16)
    gallery.roster(method)
    assert_snapshot_matches_reference(gallery, PatchMethod())


def test_corrupt_image_error_identifies_person(gallery):
    ada = enroll_person(gallery, "Ada")
    with gallery.change() as transaction:
        transaction.connection.execute(update(schema.samples).values(picture=b"not an image"))
    with pytest.raises(GalleryError, match=ada.id):
        gallery.roster(PatchMethod())


@pytest.mark.parametrize("corrupt_values", [{"data": b"12345678"}, {"count": 5}])
def test_corrupt_cache_entry_is_rebuilt(gallery, corrupt_values):
    enroll_person(gallery, "Ada")
    gallery.roster(PatchMethod())
    with gallery.change() as transaction:
        transaction.connection.execute(update(schema.descriptors).values(**corrupt_values))
    assert_snapshot_matches_reference(gallery, PatchMethod())
