import os

# Tests ask for more threads than there are cores: waiting must not spin. OpenMP reads this once,
# when it is loaded.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
