import pytest


@pytest.fixture(autouse=True)
def two_quiet_threads(tmp_path, monkeypatch):
    """Two threads also fix what OpenBLAS maps as it is loaded, on any machine."""
    monkeypatch.chdir(tmp_path)
    for name, value in {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}.items():
        monkeypatch.setenv(name, value)
