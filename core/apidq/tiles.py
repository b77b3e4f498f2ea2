"""RD-APIDQ with fine regions: histograms of three difference planes in 4x4-pixel tiles, as a network's input."""

import numpy as np

from eigenblock.core.common.array_types import Float32Array, Int8Array, UInt8Array
from eigenblock.core.numeric.intensity import LOG_INTENSITIES
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.simd import INT16_WIDTH, add_vector, store_vector, zero_vector

TILE_SIZE, ROW_COUNT, COLUMN_COUNT = 4, 26, 22
MARGIN = 5  # pixels around the tiles that the filters read
FACE_WIDTH, FACE_HEIGHT = COLUMN_COUNT * TILE_SIZE + 2 * MARGIN, ROW_COUNT * TILE_SIZE + 2 * MARGIN
PLANE_COUNT = 3  # (dIx, dIy) at a fine and a coarse blur, and the second differences
LEVELS = np.linspace(-1.6, 1.6, 5)  # bin centers per axis, in local mean magnitudes
EDGES = 0.4, 1.2  # the positive midpoints of LEVELS
BIN_COUNT = len(LEVELS) ** 2
CHANNEL_COUNT = PLANE_COUNT * BIN_COUNT + 5  # then the tile's 2x2 mean intensities and its contrast

_MAX_STEP = 8  # a difference is rounded to one of 17 steps, 4 per level
_STEPS_PER_UNIT = _MAX_STEP / LEVELS[-1]
_MIN_MAGNITUDE = 0.005  # keeps the noise of a flat or saturated area small


def _compute_soft_bins() -> Int8Array:
    """Split each pair of steps bilinearly among the nearest levels, so that noise cannot flip a count."""
    steps = np.arange(-_MAX_STEP, _MAX_STEP + 1)
    weights = np.maximum(0, 4 - np.abs(steps[:, None] - steps[::4]))
    return np.pad(np.kron(weights, weights), ((0, 0), (0, INT16_WIDTH - BIN_COUNT))).astype(np.int8)


_SOFT_BINS = _compute_soft_bins()


def compute_tile_features(face: UInt8Array) -> Float32Array:
    """Return (ROW_COUNT, COLUMN_COUNT, CHANNEL_COUNT) for an aligned face of shape (FACE_HEIGHT, FACE_WIDTH).

    A histogram channel holds twice the square root of the fraction of the tile's pixels in that bin.
    """
    return analyze_face(face)[0]


def analyze_face(face: UInt8Array) -> tuple[Float32Array, float]:
    """Return the tile features and the sharpness: the inner face's fine over coarse differences, 1 if very blurred."""
    return _analyze_planes(*compute_difference_planes(face), _SOFT_BINS)


def compute_difference_planes(face: UInt8Array) -> tuple[Float32Array, Float32Array, Float32Array]:
    """Return the differences, their local mean magnitudes and the log intensity, over the tiles' area.

    The differences, (PLANE_COUNT, 2, height, width), are dIx and dIy of the log intensity. Dividing them by the
    magnitudes, (PLANE_COUNT, ROW_COUNT, COLUMN_COUNT), removes the strength of the light.
    """
    if face.shape != (FACE_HEIGHT, FACE_WIDTH):
        raise ValueError(f"`face` must have shape {FACE_HEIGHT, FACE_WIDTH}, got {face.shape}")
    return _compute_difference_planes(np.ascontiguousarray(face), LOG_INTENSITIES)


@jit_compile
def _compute_difference_planes(
    face: UInt8Array, logarithms: Float32Array
) -> tuple[Float32Array, Float32Array, Float32Array]:
    # Filters run over flattened rows; each pass shifts the valid area by one row and one column.
    pixels, values = face.ravel(), np.empty(face.size, np.float32)
    for i in range(len(pixels)):
        values[i] = logarithms[pixels[i]]
    fine = _blur(values, FACE_WIDTH)
    medium = _blur(fine, FACE_WIDTH)
    coarse = _blur(_blur(medium, FACE_WIDTH), FACE_WIDTH)
    height, width, diagonal = ROW_COUNT * TILE_SIZE, COLUMN_COUNT * TILE_SIZE, FACE_WIDTH + 1
    differences, intensity = (
        np.empty((PLANE_COUNT, 2, height, width), np.float32),
        np.empty((height, width), np.float32),
    )
    for y in range(height):
        start = y * FACE_WIDTH
        for plane, row in enumerate((fine[start + 4 * diagonal :], coarse[start + diagonal :])):
            for x in range(width):
                differences[plane, 0, y, x], differences[plane, 1, y, x] = (
                    row[x + 1] - row[x],
                    row[x + FACE_WIDTH] - row[x],
                )
        above, row = medium[start + 2 * diagonal :], fine[start + 4 * diagonal :]
        for x in range(width):
            doubled = np.float32(2) * above[x + diagonal]
            differences[2, 0, y, x] = np.float32(2) * (above[x + FACE_WIDTH] + above[x + FACE_WIDTH + 2] - doubled)
            differences[2, 1, y, x] = np.float32(2) * (above[x + 1] + above[x + 2 * FACE_WIDTH + 1] - doubled)
        for x in range(width):
            intensity[y, x] = row[x]
    magnitudes = np.empty((PLANE_COUNT, ROW_COUNT, COLUMN_COUNT), np.float32)
    for plane in range(PLANE_COUNT):
        _compute_mean_magnitudes(differences[plane, 0], differences[plane, 1], magnitudes[plane])
    return differences, magnitudes, intensity


@jit_compile
def _blur(values: Float32Array, width: int) -> Float32Array:
    """Apply [1, 2, 1] / 4 along both axes; output `i` is centered on input `i + width + 1`."""
    middle, lower = values[width:], values[2 * width :]
    sums = np.empty(len(lower), np.float32)
    for i in range(len(sums)):
        sums[i] = values[i] + middle[i] + middle[i] + lower[i]
    blurred = np.empty(len(sums) - 2, np.float32)
    for i in range(len(blurred)):
        blurred[i] = (sums[i] + sums[i + 1] + sums[i + 1] + sums[i + 2]) * np.float32(1 / 16)
    return blurred


@jit_compile
def _compute_mean_magnitudes(dx: Float32Array, dy: Float32Array, means: Float32Array) -> None:
    """Average the vector lengths per tile, then blur four times. A mirrored border equals one replicated per pass."""
    padded, column_sums = np.empty((ROW_COUNT + 8, COLUMN_COUNT + 8), np.float32), np.empty(dx.shape[1], np.float32)
    for row in range(ROW_COUNT):
        column_sums[:] = 0
        for y in range(row * TILE_SIZE, (row + 1) * TILE_SIZE):
            for x in range(len(column_sums)):
                column_sums[x] += np.sqrt(dx[y, x] * dx[y, x] + dy[y, x] * dy[y, x])
        for column in range(COLUMN_COUNT):
            x = column * TILE_SIZE
            padded[row + 4, column + 4] = column_sums[x] + column_sums[x + 1] + column_sums[x + 2] + column_sums[x + 3]
        for i in range(4):
            padded[row + 4, 3 - i], padded[row + 4, COLUMN_COUNT + 4 + i] = (
                padded[row + 4, 4 + i],
                padded[row + 4, COLUMN_COUNT + 3 - i],
            )
    for i in range(4):
        for x in range(COLUMN_COUNT + 8):
            padded[3 - i, x], padded[ROW_COUNT + 4 + i, x] = padded[4 + i, x], padded[ROW_COUNT + 3 - i, x]
    blurred = padded.ravel()
    for _ in range(4):
        blurred = _blur(blurred, COLUMN_COUNT + 8)
    for row in range(ROW_COUNT):
        for column in range(COLUMN_COUNT):
            means[row, column] = blurred[row * (COLUMN_COUNT + 8) + column] * np.float32(1 / 16) + np.float32(
                _MIN_MAGNITUDE
            )


@jit_compile
def _analyze_planes(
    differences: Float32Array, magnitudes: Float32Array, intensity: Float32Array, soft_bins: Int8Array
) -> tuple[Float32Array, float]:
    width, limit = COLUMN_COUNT * TILE_SIZE, np.float32(_MAX_STEP)
    counts = np.empty(ROW_COUNT * COLUMN_COUNT * CHANNEL_COUNT + INT16_WIDTH, np.int16)
    gains, table_offsets = np.empty(width, np.float32), np.empty((PLANE_COUNT, TILE_SIZE, width), np.int32)
    for row in range(ROW_COUNT):
        for plane in range(PLANE_COUNT):
            for column in range(COLUMN_COUNT):
                gain = np.float32(_STEPS_PER_UNIT) / magnitudes[plane, row, column]
                for x in range(TILE_SIZE):
                    gains[column * TILE_SIZE + x] = gain
            for y in range(TILE_SIZE):
                dx, dy = differences[plane, 0, row * TILE_SIZE + y], differences[plane, 1, row * TILE_SIZE + y]
                for x in range(width):
                    step_x = np.rint(min(max(dx[x] * gains[x], -limit), limit)) + limit
                    step_y = np.rint(min(max(dy[x] * gains[x], -limit), limit)) + limit
                    table_offsets[plane, y, x] = np.int32(
                        (step_y * np.float32(2 * _MAX_STEP + 1) + step_x) * np.float32(INT16_WIDTH)
                    )
        # Each store spills 7 zeros into the next histogram, so they are written in ascending order.
        for column in range(COLUMN_COUNT):
            for plane in range(PLANE_COUNT):
                histogram = zero_vector(np.int16)
                for y in range(TILE_SIZE):
                    for x in range(TILE_SIZE):
                        histogram = add_vector(histogram, soft_bins, table_offsets[plane, y, column * TILE_SIZE + x])
                store_vector(histogram, counts, (row * COLUMN_COUNT + column) * CHANNEL_COUNT + plane * BIN_COUNT)
    features = np.empty((ROW_COUNT, COLUMN_COUNT, CHANNEL_COUNT), np.float32)
    flat = features.ravel()
    for i in range(len(flat)):
        flat[i] = np.sqrt(np.float32(counts[i])) * np.float32(1 / 8)
    _write_intensity_channels(intensity, magnitudes[0], features)
    fine = coarse = 0.0
    for row in range(6, 22):
        for column in range(4, 18):
            fine += magnitudes[0, row, column] - _MIN_MAGNITUDE
            coarse += magnitudes[1, row, column] - _MIN_MAGNITUDE
    return features, fine / max(coarse, 1e-3)


@jit_compile
def _write_intensity_channels(intensity: Float32Array, magnitudes: Float32Array, features: Float32Array) -> None:
    means = np.empty((2 * ROW_COUNT, 2 * COLUMN_COUNT), np.float32)
    total = square_total = 0.0
    for y in range(2 * ROW_COUNT):
        upper, lower = intensity[2 * y], intensity[2 * y + 1]
        for x in range(2 * COLUMN_COUNT):
            means[y, x] = value = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) * np.float32(0.25)
            total, square_total = total + value, square_total + np.float64(value) * value
    mean = total / means.size
    gain = 0.5 / (np.sqrt(max(0.0, square_total / means.size - mean * mean)) + 0.1)
    for row in range(ROW_COUNT):
        for column in range(COLUMN_COUNT):
            for i in range(4):
                features[row, column, PLANE_COUNT * BIN_COUNT + i] = (
                    means[2 * row + i // 2, 2 * column + i % 2] - mean
                ) * gain
            features[row, column, CHANNEL_COUNT - 1] = 4 * np.sqrt(max(0.0, magnitudes[row, column] - _MIN_MAGNITUDE))
