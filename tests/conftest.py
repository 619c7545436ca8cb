import os

# The tests run in several processes at once, where PyTorch's waiting threads would starve each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
