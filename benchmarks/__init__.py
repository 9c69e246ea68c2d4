"""Side-by-side timings against other libraries: python -m benchmarks."""

import os

# Set before any library loads, and inherited by the processes that the start-up jobs time.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"
