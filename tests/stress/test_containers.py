"""Control groups and a full disk. Each is made up in a mount namespace of the test's own."""

import os
import subprocess
from pathlib import Path

import pytest
from command import SPRAX

from problems import child_command


def in_namespace(script, *words, **popen):
    """Runs the shell script, and then the words in the same process."""
    shell = ["sh", "-ec", f'{script}\nexec "$@"', "sh"]
    as_root = ["--map-root-user"] * (os.getuid() != 0)
    return subprocess.run(
        ["unshare", *as_root, "--mount", *shell, *words],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        **popen,
    )


def in_groups(membership, files, *words, **popen):
    Path("membership").write_text(membership + "\n")
    for name, content in files.items():
        Path("groups", name).parent.mkdir(parents=True, exist_ok=True)
        Path("groups", name).write_text(content + "\n")
    script = "mount --bind groups /sys/fs/cgroup; mount --bind membership /proc/$$/cgroup"
    return in_namespace(script, *words, **popen)


def older_quota(microseconds):
    files = {"cpu.cfs_quota_us": str(microseconds), "cpu.cfs_period_us": "100000"}
    return {f"cpu,cpuacct/job/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    ("membership", "files", "asked", "threads"),
    [
        ("0::/job", {"job/cpu.max": "50000 100000"}, None, 1),
        ("0::/job", {"job/cpu.max": "150000 100000"}, None, 2),
        ("0::/a/b", {"a/cpu.max": "100000 100000", "a/b/cpu.max": "max 100000"}, None, 1),
        ("0::/job", {"job/cpu.max": "50000 100000"}, "3", 3),
        ("3:cpu,cpuacct:/job", older_quota(100000), None, 1),
        ("3:cpu,cpuacct:/job", older_quota(-1), None, 2),
    ],
    ids=["half", "rounded up", "a parent's", "a setting wins", "version 1", "no quota"],
)
def test_a_cpu_quota_bounds_the_default(membership, files, asked, threads, monkeypatch):
    code = """
        import os
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        import sprax
        before = set(os.listdir("/proc/self/task"))
        sprax.gallery("poisson5", 300)
        print(1 + len(set(os.listdir("/proc/self/task")) - before))
    """
    if asked:
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
    else:
        monkeypatch.delenv("OMP_NUM_THREADS")
        threads = min(threads, len(os.sched_getaffinity(0)))
    child = child_command(code)
    done = in_groups(membership, files, *child["args"], env=child["env"])
    assert done.stdout == f"{threads}\n", done.stderr


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job", {"job/memory.max": "300000000", "job/memory.stat": "anon 200000000"}),
        (
            "4:memory:/job",
            {
                "memory/job/memory.limit_in_bytes": "300000000",
                "memory/job/memory.stat": "cache 5\ntotal_rss 200000000",
            },
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_groups_memory_limit_is_heeded_before_the_system_kills(membership, files):
    done = in_groups(membership, files, SPRAX, "solve", "gallery:poisson27:100")
    assert done.returncode == 3 and "0.1 GB is available" in done.stderr
    # Only the allocator sees the 160 MB of this solution coming.
    done = in_groups(membership, files, SPRAX, "solve", "gallery:random:1:20000000:1")
    assert done.returncode == 3 and "cannot allocate" in done.stderr


@pytest.mark.parametrize("name", ["a.mtx", "a.mtx.gz", "a.mtx.zst", "a.npz", "a.petsc"])
def test_a_full_disk_keeps_the_old_file(name):
    script = f"mkdir disk; mount -t tmpfs -o size=16k disk disk; echo old > disk/{name}"
    then = '"$@"; echo $?; ls -A disk; cat disk/*'
    words = [SPRAX, "convert", "gallery:diffusion7:12", f"disk/{name}"]
    done = in_namespace(script, "sh", "-c", then, "sh", *words)
    assert done.stdout.split() == ["3", name, "old"]
    assert name in done.stderr and "No space left" in done.stderr
