"""Draw the features that a forest's node may split on."""

import numpy as np

from .compiler import inlined


@inlined
def draw_feature(features: np.ndarray, n_drawn: int, random: np.uint64) -> None:
    """Swap a random one of the features not yet drawn into the next place."""
    half = np.uint64(32)
    drawn = n_drawn + np.int64((random >> half) * np.uint64(len(features) - n_drawn) >> half)
    features[n_drawn], features[drawn] = features[drawn], features[n_drawn]


@inlined
def next_random(seed: np.uint64) -> np.uint64:
    """The SplitMix64 mixer: 64 random-looking bits that depend on the seed alone."""
    bits = seed + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
