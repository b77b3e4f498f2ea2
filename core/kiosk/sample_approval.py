"""Approval of the face sample from a passcode check-in: automatic, or by the operator."""

from collections.abc import Sequence
from dataclasses import replace

from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.enrollment.selection import verify_identity
from eigenblock.core.faces.crop import FaceCrop
from eigenblock.core.gallery.descriptor_cache import compute_descriptors
from eigenblock.core.gallery.records import PendingSample, Sample, SampleOrigin
from eigenblock.core.kiosk.namesakes import load_display_names
from eigenblock.core.kiosk.services import KioskServices
from eigenblock.core.matching.decision import Decision, Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods import Method

PENDING_RETENTION_DAYS = 14
MAX_PENDING_PER_PERSON = 3


def is_auto_approved(decision: Decision, person_id: str) -> bool:
    """Return whether `person_id` is the nearest candidate of `decision`, and a plausible one."""
    return decision.is_plausible and decision.nearest is not None and decision.nearest.id == person_id


def identify_by_enrolled_samples(
    services: KioskServices, person_id: str, descriptor: Float32Array, method: Method, snapshot: GallerySnapshot
) -> Decision:
    """Match `descriptor` against `snapshot`, with `person_id` represented by their enrolled samples only.

    If confirmed samples counted, one wrong approval would approve all further samples of the same impostor.
    """
    with services.gallery.read() as repositories:
        samples = repositories.samples.list_for_person(person_id, SampleOrigin.ENROLLED)
    if not samples or person_id not in snapshot.ids:
        return Decision(Reason.NO_MATCH, method.policy.thresholds[Strictness.NORMAL])
    snapshot.check_model_version(method.embedder.model_version)
    references = compute_descriptors(method, [sample.crop for sample in samples])
    enrolled_snapshot = GallerySnapshot.from_people(snapshot.model_version, [(person_id, "", list(references))])
    similarities = method.embedder.compute_person_similarities(descriptor, snapshot)
    (enrolled_similarity,) = method.embedder.compute_person_similarities(descriptor, enrolled_snapshot)
    similarities[snapshot.ids.index(person_id)] = enrolled_similarity
    return method.policy.decide_identity(similarities, snapshot, Strictness.NORMAL)


def submit_sample(
    services: KioskServices, person_id: str, crop: FaceCrop, method: Method, snapshot: GallerySnapshot
) -> bool:
    """Return True if `crop` was added to the person's samples, and False if it is pending approval."""
    # The decision uses the crop that will be stored, not the track's averaged descriptor.
    descriptor = method.embedder.compute_descriptor(crop.image, crop.landmarks)
    decision = identify_by_enrolled_samples(services, person_id, descriptor, method, snapshot)
    with services.begin_transaction() as transaction:
        if is_auto_approved(decision, person_id):
            transaction.add_confirmed_sample(person_id, crop, method)
            return True
        transaction.get_person(person_id)  # raises if the person has been erased
        transaction.pending_samples.remove_excess(person_id, MAX_PENDING_PER_PERSON - 1)
        transaction.pending_samples.add(person_id, crop, transaction.timestamp)
    return False


def list_pending_samples(services: KioskServices) -> list[PendingSample]:
    """Return the samples that await approval, oldest first, each with its person's display name."""
    with services.gallery.read() as repositories:
        samples = repositories.pending_samples.list_all()
    names = load_display_names(services.gallery) if samples else {}
    return [replace(sample, name=names.get(sample.person_id, sample.name)) for sample in samples]


def load_pending_crop(services: KioskServices, pending: PendingSample) -> FaceCrop:
    """Return the crop, or raise `NotFoundError` if the sample is no longer pending."""
    with services.gallery.read() as repositories:
        return repositories.pending_samples.get_crop(pending.id)


def approve_sample(services: KioskServices, pending: PendingSample, method: Method) -> None:
    crop = load_pending_crop(services, pending)
    with services.begin_transaction() as transaction:
        if transaction.pending_samples.remove(pending.id):  # False if another station has handled it concurrently
            transaction.add_confirmed_sample(pending.person_id, crop, method)


def reject_sample(services: KioskServices, pending: PendingSample) -> None:
    with services.begin_transaction() as transaction:
        transaction.pending_samples.remove(pending.id)


def find_dependent_samples(method: Method, samples: Sequence[Sample], sample_id: str) -> list[Sample]:
    """Return the confirmed samples that followed from the confirmed sample `sample_id`, directly or indirectly.

    `samples` are one person's, in insertion order. A later sample is dependent if it plausibly matches the sample or
    its dependents, and is more similar to them than to any enrolled sample.
    """
    index = next((index for index, sample in enumerate(samples) if sample.id == sample_id), None)
    if index is None or samples[index].origin is SampleOrigin.ENROLLED:
        return []
    descriptors = compute_descriptors(method, [sample.crop for sample in samples])
    is_enrolled = [sample.origin is SampleOrigin.ENROLLED for sample in samples]
    indices = [index]
    for later_index in range(index + 1, len(samples)):
        descriptor = descriptors[later_index]
        similarities = method.embedder.compute_similarity(descriptor, descriptors)
        is_nearer = similarities[indices].max() > similarities[is_enrolled].max(initial=float("-inf"))
        if (
            not is_enrolled[later_index]
            and is_nearer
            and verify_identity(method, descriptor, descriptors[indices]).is_plausible
        ):
            indices.append(later_index)
    return [samples[dependent_index] for dependent_index in indices[1:]]
