"""The Triton and PyTorch side of `cargo bench --bench peers`, which starts this and takes turns with it.

Each line of input is `PEER JOB TYPE ROWS WIDTH`. Each line of output is the seconds of one run, and then every
`STEP`th element of the result.
"""

import functools
import statistics
import sys
from collections.abc import Callable

import torch
import torch.nn.functional as F
import triton
import triton.language as tl

STEP: int = 1_000_003
WARPS: list[int] = [1, 2, 4, 8, 16, 32]
FLAT: list[triton.Config] = [
    triton.Config({"BLOCK": block}, num_warps=warps) for block in [512, 1024, 2048, 4096] for warps in [4, 8]
]
BY_ROW: list[triton.Config] = [triton.Config({}, num_warps=warps) for warps in WARPS]
Run = Callable[[], torch.Tensor]


@triton.autotune(FLAT, key=["n"], warmup=2, rep=8)
@triton.jit
def swiglu(gate: tl.tensor, up: tl.tensor, out: tl.tensor, n: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    g = tl.load(gate + at, at < n).to(tl.float32)
    tl.store(out + at, g * tl.sigmoid(g) * tl.load(up + at, at < n).to(tl.float32), at < n)


@triton.autotune(FLAT, key=["n"], warmup=2, rep=8)
@triton.jit
def widen(x: tl.tensor, out: tl.tensor, n: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n).to(tl.float32), at < n)


@triton.autotune(FLAT, key=["n"], warmup=2, rep=8)
@triton.jit
def add_bias(x: tl.tensor, bias: tl.tensor, out: tl.tensor, n: int, width: int, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(bias + at % width, at < n), at < n)


@triton.autotune(BY_ROW, key=["width"], warmup=2, rep=8)
@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, width: int, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    start = tl.program_id(0) * width
    row = tl.load(x + start + at, at < width, -float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row))
    tl.store(out + start + at, powers / tl.sum(powers), at < width)


@triton.autotune(BY_ROW, key=["width"], warmup=2, rep=8)
@triton.jit
def layer_norm(x: tl.tensor, gain: tl.tensor, bias: tl.tensor, out: tl.tensor, width: int, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    start = tl.program_id(0) * width
    row = tl.load(x + start + at, at < width, 0.0).to(tl.float32)
    centred = tl.where(at < width, row - tl.sum(row) / width, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred) / width + 1e-5)
    result = centred * scale * tl.load(gain + at, at < width) + tl.load(bias + at, at < width)
    tl.store(out + start + at, result, at < width)


@triton.autotune(BY_ROW, key=["width"], warmup=2, rep=8)
@triton.jit
def arg_max(x: tl.tensor, out: tl.tensor, width: int, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * width + at, at < width, -float("inf"))
    tl.store(out + tl.program_id(0), tl.argmax(row, 0))


@functools.lru_cache(maxsize=1)
def prepare(job: str, dtype: torch.dtype, rows: int, width: int) -> tuple[torch.Tensor, dict[str, Run]]:
    """The output, and what each peer runs. PyTorch's eager calls may return a tensor of their own."""
    n = rows * width
    skip = int(job == "misaligned")
    x = numbers(1, n + skip, dtype)[skip:].view(rows, width)
    other = numbers(2, n + skip, dtype)[skip:].view(rows, width)
    gain = numbers(3, width, dtype)
    bias = numbers(4, width, dtype)
    out = torch.empty(n + skip, device="cuda", dtype=torch.float32 if job == "widen" else dtype)[skip:].view(rows, width)
    if job == "arg_max":
        out = torch.empty(rows, device="cuda", dtype=torch.int32)
    block = triton.next_power_of_2(width)

    def flat(meta: dict[str, int]) -> tuple[int]:
        return (triton.cdiv(n, meta["BLOCK"]),)

    jobs = {
        "swiglu": (lambda: swiglu[flat](x, other, out, n), lambda: torch.mul(F.silu(x), other, out=out)),
        "widen": (lambda: widen[flat](x, out, n), lambda: out.copy_(x)),
        "add_bias": (lambda: add_bias[flat](x, bias, out, n, width), lambda: torch.add(x, bias, out=out)),
        "softmax": (lambda: softmax[(rows,)](x, out, width, block), lambda: torch.softmax(x, 1)),
        "layer_norm": (
            lambda: layer_norm[(rows,)](x, gain, bias, out, width, block),
            lambda: F.layer_norm(x, [width], gain, bias),
        ),
        "arg_max": (lambda: arg_max[(rows,)](x, out, width, block), lambda: torch.argmax(x, 1)),
    }
    launch, eager = jobs["swiglu" if skip else job]
    return out, {"triton": lambda: (launch(), out)[1], "torch": eager}


def seconds(run: Run) -> float:
    """As `Stream::bench` does it: the median of batches that follow each other at once, without the first."""
    runs = 4
    events = [torch.cuda.Event(enable_timing=True) for _ in range(18)]
    for event in events:
        for _ in range(runs):
            run()
        event.record()
    torch.cuda.synchronize()
    return statistics.median(start.elapsed_time(end) for start, end in zip(events[1:], events[2:])) / runs / 1e3


def main() -> None:
    print(f"Triton {triton.__version__} and PyTorch {torch.__version__}", flush=True)
    for line in sys.stdin:
        peer, job, dtype, rows, width = line.split()
        out, runs = prepare(job, TYPES[dtype], int(rows), int(width))
        out.fill_(-77)
        found = runs[peer]().flatten()[:: STEP // int(width) if job == "arg_max" else STEP].tolist()
        print(seconds(runs[peer]), *found, flush=True)


main()
