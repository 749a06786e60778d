"""Counts the instructions in the main loop of our product and of Triton's, for AMD's GPUs. It needs no GPU.

    HIPKERN_DUMP=listings cargo test --test tiles amd_loops
    python3 benches/matrices/amd_loops.py listings

Both take tiles of 128 x 128 x 64 in f16, with 256 threads and matrices that lie by rows. Triton gets the hints of an aligned
launch, and has no masks, so it takes only whole tiles.
"""

import re
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

COLUMNS: dict[str, str] = {
    "Matrix": r"v_(mfma|wmma)",
    "Loads": r"(buffer|global)_load",
    "LDS reads": r"ds_(read|load)",
    "LDS writes": r"ds_(write|store)",
    "Other vector": r"v_(?!mfma|wmma)",
    "Barriers": r"s_barrier(?!_wait)",
}


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, n: int, k: int) -> None:
    rows = tl.program_id(1) * 128 + tl.arange(0, 128)
    columns = tl.program_id(0) * 128 + tl.arange(0, 128)
    x = a + rows[:, None] * k + tl.arange(0, 64)[None, :]
    y = b + tl.arange(0, 64)[:, None] * n + columns[None, :]
    total = tl.zeros((128, 128), tl.float32)
    for _ in range(0, k, 64):
        total = tl.dot(tl.load(x), tl.load(y), total)
        x += 64
        y += 64 * n
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16))


def of_triton(arch: str) -> str:
    lanes = 64 if arch.startswith("gfx9") else 32
    signature = {"a": "*fp16", "b": "*fp16", "c": "*fp16", "n": "i32", "k": "i32"}
    hints = {(index,): [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * (index < 3) for index in range(5)}
    source = ASTSource(matmul, signature, {}, hints)
    return triton.compile(source, target=GPUTarget("hip", arch, lanes), options={"num_warps": 256 // lanes}).asm["amdgcn"]


def main_loop(listing: str) -> list[str]:
    lines = [line.split(";")[0].strip() for line in listing.splitlines()]
    for end, line in enumerate(lines):
        if line.startswith("s_cbranch") and (label := line.split()[-1] + ":") in lines[:end]:
            loop = lines[lines.index(label) : end]
            if any(re.match(COLUMNS["Matrix"], own) for own in loop):
                return loop
    raise ValueError("no loop has a matrix instruction")


def row(arch: str, who: str, listing: str) -> str:
    loop = main_loop(listing)
    counts = [str(sum(bool(re.match(pattern, line)) for line in loop)) for pattern in COLUMNS.values()]
    counts[0] += " of " + next(found[0] for line in loop if (found := re.search(r"\d+x\d+x\d+", line)))
    return "| " + " | ".join([arch, who, *counts]) + " |"


def main() -> None:
    print("| " + " | ".join(["Target", "", *COLUMNS]) + " |")
    for path in sorted(Path(sys.argv[1]).glob("**/*matmul*.s")):
        arch = re.findall(r"gfx[0-9a-f]+", path.name)[0]
        print(row(arch, "hipkern", path.read_text()))
        print(row(arch, f"Triton {triton.__version__}", of_triton(arch)))


main()
