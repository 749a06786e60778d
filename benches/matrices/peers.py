"""The PyTorch and Triton side of `cargo bench --bench matrices`, which starts this and takes turns with it.

Each line of input is `PEER JOB TYPE COPIES SIZE SIZE SIZE`. Each line of output is the seconds of one run, and then
`SAMPLES` elements of the result.
"""

import functools
import statistics
import sys
from collections.abc import Callable

import torch
import torch.nn.functional as F
import triton
import triton.language as tl

SAMPLES: int = 61
CONFIGS: list[triton.Config] = [
    triton.Config({"M": m, "N": n, "K": 64}, num_warps=warps, num_stages=stages)
    for m, n, warps, stages in [(128, 256, 8, 3), (128, 256, 8, 4), (256, 128, 8, 4), (128, 128, 4, 4), (128, 128, 8, 3)]
]
Run = Callable[[], torch.Tensor]


@triton.autotune(CONFIGS, key=["size", "down"], warmup=5, rep=30)
@triton.jit
def square(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    size: int,
    down: tl.constexpr,
    across: tl.constexpr,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
) -> None:
    """For sizes that are multiples of its tiles, so it needs no masks. Blocks go down bands of 8, for the cache."""
    band = 8 * (size // N)
    rows = (tl.program_id(0) // band * 8 + tl.program_id(0) % 8) * M + tl.arange(0, M)
    columns = tl.program_id(0) % band // 8 * N + tl.arange(0, N)
    x = a + rows[:, None] * size + tl.arange(0, K)[None, :]
    y = b + tl.arange(0, K)[:, None] * down + columns[None, :] * across
    total = tl.zeros((M, N), tl.float32)
    for _ in range(size // K):
        total = tl.dot(tl.load(x), tl.load(y), total)
        x += K
        y += K * down
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(c.dtype.element_ty))


def products(peer: str, job: str, dtype: torch.dtype, copies: int, m: int, n: int, k: int) -> list[Run]:
    a = numbers(1, m * k, dtype).view(m, k)
    bias = numbers(3, n, dtype)
    c = torch.full((m, n), -77, device="cuda", dtype=dtype)

    def run(b: torch.Tensor) -> torch.Tensor:
        if peer == "triton":
            square[lambda meta: (m // meta["M"] * (n // meta["N"]),)](a, b, c, m, *b.stride())
            return c
        return F.gelu(F.linear(a, b.T, bias), approximate="tanh") if job == "gelu" else torch.matmul(a, b, out=c)

    weights = (numbers(2, n * k, dtype) for _ in range(copies))
    return [functools.partial(run, b.view(k, n) if job == "rows" else b.view(n, k).T) for b in weights]


def attention(dtype: torch.dtype, heads: int, length: int, depth: int) -> list[Run]:
    q, k, v = (numbers(seed, heads * length * depth, dtype).view(1, heads, length, depth) for seed in [1, 2, 3])
    choice = torch.nn.attention.SDPBackend(torch._fused_sdp_choice(q, k, v, is_causal=True))
    print(f"PyTorch's back end for the next line is {choice.name}", file=sys.stderr)
    return [lambda: F.scaled_dot_product_attention(q, k, v, is_causal=True)]


@functools.lru_cache(maxsize=2)
def prepare(request: str) -> tuple[torch.cuda.CUDAGraph, list[Run], list[float]]:
    """A graph of a run on each copy, those runs, and samples of the result."""
    peer, job, ty, *rest = request.split()
    copies, *sizes = map(int, rest)
    runs = attention(TYPES[ty], *sizes) if job == "attention" else products(peer, job, TYPES[ty], copies, *sizes)
    result = runs[0]().flatten()
    found = [result[(index * 2654435761 - 1) % len(result)].item() for index in range(SAMPLES)]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for run in runs:
            run()
    return graph, runs, found


def seconds(graph: torch.cuda.CUDAGraph) -> float:
    """As `seconds` in main.rs."""

    def batches(count: int, replays: int) -> float:
        events = [torch.cuda.Event(enable_timing=True) for _ in range(count + 1)]
        for event in events:
            for _ in range(replays):
                graph.replay()
            event.record()
        torch.cuda.synchronize()
        return statistics.median(start.elapsed_time(end) for start, end in zip(events, events[1:])) / replays / 1e3

    return batches(9, int(0.008 / batches(1, 2)) + 1)


def main() -> None:
    print(f"Triton {triton.__version__} and PyTorch {torch.__version__}", flush=True)
    for line in sys.stdin:
        graph, runs, found = prepare(line)
        print(seconds(graph) / len(runs), *found, flush=True)


main()
