import os
import subprocess
import sys

import pytest

from gamecore.compiling import kernel_cache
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


def test_the_default_workers_keep_to_the_cores_that_the_process_may_use():
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    code = f"{pin}; from gamecore.compiling.threads import available_cores; print(available_cores())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "1\n"
