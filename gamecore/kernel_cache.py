"""Where compiled kernels are kept, for programs that clear or copy that folder."""

from gamecore.compiling.kernel_cache import cache_folder

__all__ = ["cache_folder"]
