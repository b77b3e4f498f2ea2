"""The logarithmic gray scale of the networks' inputs, on which a change of exposure is a constant offset."""

import numpy as np

LOG_INTENSITIES = np.log(np.arange(256, dtype=np.float32) + 8)  # the 8 limits the gain on noise near black
