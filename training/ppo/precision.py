"""Matrix products in bfloat16 where the CPU has instructions for it, which more than doubles their speed."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    features: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # an older torch cannot tell
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def fast_products(device: torch.device) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(device))
