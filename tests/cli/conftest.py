import signal

import pytest

# A shell starts background jobs with Ctrl-C ignored, which the command would inherit and respect.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    monkeypatch.delenv("SPRAX_OPTIONS", raising=False)
