"""Face descriptors from Lee, Kotani, Chen and Ohmi's region-division APIDQ histograms."""
