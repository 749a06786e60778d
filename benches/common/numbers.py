"""The inputs of numbers.rs. It goes ahead of each benchmark's script."""

import torch

TYPES: dict[str, torch.dtype] = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def numbers(seed: int, count: int, dtype: torch.dtype) -> torch.Tensor:
    word = (torch.arange(count, device="cuda") + seed * 7919) * 2654435761 & 0xFFFFFFFF
    word = (word ^ word >> 15) * 739982445 & 0xFFFFFFFF
    return ((word >> 8).float() / (1 << 22) - 2).to(dtype)
