"""Sampling of the primary person in a video, in which a passer-by or a face printed on a shirt may also appear."""

import math
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

from eigenblock.core.enrollment.cluster import SAMPLE_INTERVAL_SECONDS, SampleCluster
from eigenblock.core.enrollment.primary_face import find_foreground_faces, is_isolated
from eigenblock.core.enrollment.quality_check import VIDEO_FRAME, SampleIssue, check_sample_quality
from eigenblock.core.enrollment.selection import (
    SAME_IDENTITY_SIMILARITY,
    SampleCandidate,
    compute_normalized_similarity,
    create_sample_candidate,
)
from eigenblock.core.errors import EigenblockError
from eigenblock.core.methods import Method
from eigenblock.core.results import FrameResult

MAX_OTHER_PEOPLE_RATIO = 1 / 3  # their total quality score, relative to that of the primary person
MAX_OPEN_CLUSTERS = 8  # only the newest clusters accept candidates

NO_FACE_REASON = "no face was found"
NO_PRIMARY_FACE_REASON = "shows several people, and none is the primary face"


class NoUsableFaceError(EigenblockError):
    """An image or video provides no sample. The message is the rejection reason."""


def format_rejection_reason(issue: SampleIssue) -> str:
    return f"the face is {issue}"


class Tracklet(NamedTuple):
    """A segment of a track in which each candidate is similar to the previous one."""

    first_frame_index: int
    track: int


class VideoSampler:
    """Groups the foreground faces of a video into clusters of one identity each."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._frame_indices: dict[SampleCluster, set[int]] = {}  # in order of creation
        self._tracklets = defaultdict[SampleCluster, set[Tracklet]](set)
        self._latest_by_track: dict[int, tuple[SampleCandidate, Tracklet]] = {}
        self._rejection_counts = Counter[str]()
        self._last_sample_time = -math.inf

    def add_result(self, result: FrameResult) -> None:
        """Sample the faces of the next frame, at most once per `SAMPLE_INTERVAL_SECONDS`."""
        frame = result.frame
        if frame.time - self._last_sample_time < SAMPLE_INTERVAL_SECONDS:
            return
        self._last_sample_time = frame.time
        for face in find_foreground_faces(result.faces):
            if issue := check_sample_quality(face.quality, VIDEO_FRAME):
                self._rejection_counts[format_rejection_reason(issue)] += 1
            elif not is_isolated(face, result.faces):
                self._rejection_counts[NO_PRIMARY_FACE_REASON] += 1
            else:
                self._assign_cluster(create_sample_candidate(self._method, frame, face), face.track, frame.index)

    def select_candidates(self) -> list[SampleCandidate]:
        """Return the candidates of the primary person's best cluster, or raise `NoUsableFaceError`."""
        clusters = self._frame_indices.keys()
        if not clusters:
            counts = self._rejection_counts
            raise NoUsableFaceError(counts.most_common(1)[0][0] if counts else NO_FACE_REASON)
        best = max(clusters, key=lambda cluster: cluster.total_quality_score)
        primary_clusters = [cluster for cluster in clusters if cluster is best or self._is_same_identity(best, cluster)]
        primary_score = sum(cluster.total_quality_score for cluster in primary_clusters)
        other_score = sum(cluster.total_quality_score for cluster in clusters - primary_clusters)
        primary_frame_count = sum(len(self._frame_indices[cluster]) for cluster in primary_clusters)
        is_crowded = self._rejection_counts[NO_PRIMARY_FACE_REASON] > primary_frame_count
        if is_crowded or other_score > MAX_OTHER_PEOPLE_RATIO * primary_score:
            raise NoUsableFaceError(NO_PRIMARY_FACE_REASON)
        return best.candidates

    def _assign_cluster(self, candidate: SampleCandidate, track: int, frame_index: int) -> None:
        for cluster in [*islice(reversed(self._frame_indices), MAX_OPEN_CLUSTERS), SampleCluster(self._method)]:
            if frame_index not in self._frame_indices.get(cluster, ()) and cluster.add_candidate(candidate, track):
                self._frame_indices.setdefault(cluster, set()).add(frame_index)
                self._tracklets[cluster].add(self._assign_tracklet(candidate, track, frame_index))
                return

    def _assign_tracklet(self, candidate: SampleCandidate, track: int, frame_index: int) -> Tracklet:
        new_tracklet = Tracklet(frame_index, track)
        previous, tracklet = self._latest_by_track.get(track, (candidate, new_tracklet))
        (similarity,) = compute_normalized_similarity(self._method, candidate.descriptor, previous.descriptor[None])
        if similarity < SAME_IDENTITY_SIMILARITY:
            tracklet = new_tracklet
        self._latest_by_track[track] = candidate, tracklet
        return tracklet

    def _is_same_identity(self, cluster: SampleCluster, other: SampleCluster) -> bool:
        if not self._frame_indices[cluster].isdisjoint(self._frame_indices[other]):
            return False
        # A gradual change of pose can split one tracklet into dissimilar clusters.
        has_common_tracklet = not self._tracklets[cluster].isdisjoint(self._tracklets[other])
        return has_common_tracklet or any(map(cluster.is_plausible_match, other.candidates))
