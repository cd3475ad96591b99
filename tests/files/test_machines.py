import os

import pytest

from gamecore.compiling import kernel_cache, threads
from tests.damage import damage

KERNEL = "game.step-" + "0" * 24 + ".nbc"


@pytest.mark.parametrize("way", ["cut short", "block zeroed", "bit flipped"])
def test_a_damaged_kernel_is_never_loaded(tmp_path, way):
    code = bytes(range(1, 256)) * 100
    kernel_cache.write_entry(tmp_path / KERNEL, code)
    assert kernel_cache.read_entry(tmp_path / KERNEL) == code
    damage(tmp_path / KERNEL, way)
    with pytest.raises(ValueError, match="damaged"):
        kernel_cache.read_entry(tmp_path / KERNEL)


def test_a_full_cache_drops_the_kernels_used_longest_ago_and_no_other_file(tmp_path):
    kernels = [tmp_path / f"{letter}{KERNEL}" for letter in "abcd"]
    for age, file in enumerate([tmp_path / "numbas.own-1.py311.1.nbc", *kernels]):
        kernel_cache.write_entry(file, bytes(1000))
        os.utime(file, (age, age))
    kernel_cache.read_entry(kernels[0])
    kernel_cache.evict_least_used(tmp_path, 2500)
    assert sorted(file.name[0] for file in tmp_path.iterdir()) == ["a", "d", "n"]


@pytest.mark.parametrize(
    ("groups", "limits", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/pod/job", {"pod/job/cpu.max": "max 100000", "pod/cpu.max": "200000 100000"}, [2]),
        ("3:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, [0.5]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
        ("", {}, []),
    ],
)
def test_a_containers_quota_is_read(tmp_path, groups, limits, quotas):
    texts = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert threads.cpu_quotas(tmp_path) == quotas


@pytest.mark.parametrize(("quotas", "cores"), [([], 64), ([1.5, 8], 2), ([0.2], 1), ([100], 64)])
def test_the_default_workers_keep_to_the_quota(monkeypatch, quotas, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(threads, "cpu_quotas", lambda _: quotas)
    assert threads.available_cores() == cores
