"""How alike two silhouette sequences are: part 4 of the HumanID baseline, and the gait energy image."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.metrics import euclidean_distances

from kinegait.compiled import kernel
from kinegait.conventions import Bools, Floats
from kinegait.evaluation.baselines.silhouettes import NormalisedWalk

Words = NDArray[np.uint64]


def humanid_similarity(
    probes: Sequence[NormalisedWalk], gallery: Sequence[NormalisedWalk], jobs: int | None = None
) -> Floats:
    """[probe, gallery walk] the median, over the probe's strides, of the best Tanimoto correlation.

    Correlations are means over the stride and not sums, so that scores of different probes share a scale.
    """
    packed = [_pack(walk.silhouettes) for walk in gallery]

    def row(probe: NormalisedWalk) -> Floats:
        words = _pack(probe.silhouettes)
        return np.array([np.median(_best_correlations(words, other, probe.period)) for other in packed])

    rows = Parallel(jobs, require="sharedmem")(delayed(row)(probe) for probe in probes)
    return np.array(rows).reshape(len(probes), len(gallery))


def energy_image(walk: NormalisedWalk) -> Floats:
    """The mean silhouette over whole steps (Han and Bhanu)."""
    step = walk.period / 2
    return walk.silhouettes[: round(len(walk.silhouettes) // step * step)].mean(axis=0)


def energy_similarity(probes: Sequence[NormalisedWalk], gallery: Sequence[NormalisedWalk]) -> Floats:
    """[probe, gallery walk] minus the Euclidean distance between gait energy images."""
    return -euclidean_distances(
        *([energy_image(walk).ravel() for walk in walks] for walks in (probes, gallery))
    )


def _pack(silhouettes: Bools) -> Words:
    """[frame, word] 64 pixels to the word."""
    return np.packbits(silhouettes.reshape(len(silhouettes), -1), axis=1).view(np.uint64)


@kernel
def _count_bits(word: np.uint64) -> np.uint64:
    # The compiler knows this idiom, and emits the processor's own population count.
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def _shared_pixels(first: Words, second: Words) -> int:
    count = 0
    for index in range(len(first)):
        count += int(_count_bits(first[index] & second[index]))
    return count


@kernel
def _best_correlations(probe: Words, gallery: Words, period: int) -> Floats:
    """For each whole stride of the probe, its best mean Tanimoto similarity along the gallery walk."""
    length = min(period, len(probe), len(gallery))
    areas = np.empty(len(gallery))
    for frame in range(len(gallery)):
        areas[frame] = _shared_pixels(gallery[frame], gallery[frame])
    best = np.empty(len(probe) // length)
    for stride in range(len(best)):
        sums = np.zeros(len(gallery) - length + 1)
        for offset in range(length):
            silhouette = probe[stride * length + offset]
            area = _shared_pixels(silhouette, silhouette)
            for shift in range(len(sums)):
                shared = _shared_pixels(silhouette, gallery[shift + offset])
                sums[shift] += shared / max(area + areas[shift + offset] - shared, 1)
        best[stride] = sums.max() / length
    return best
