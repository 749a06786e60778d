"""Uses the module on NumPy's arrays, and on PyTorch's tensors if it has a GPU.

    cargo build -p python && python3 examples/python/check.py target/debug/libkernels.so
"""

import gc
import importlib.util
import os
import shutil
import sys
import tempfile
import warnings
import weakref
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np


def load(library: str, folder: Path) -> ModuleType:
    """Python wants the file to have the module's name."""
    shutil.copy(library, folder / "kernels.so")
    sys.path.insert(0, str(folder))
    return importlib.import_module("kernels")


def raises(words: str, work: Callable[[], object]) -> None:
    try:
        work()
    except (ValueError, RuntimeError, BufferError) as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"nothing said `{words}`")


def with_numpy(kernels: ModuleType) -> None:
    random = np.random.default_rng()
    gate = random.normal(size=(37, 2 * 53)).astype(np.float32)[:, 1::2]
    up = random.normal(size=(53, 37)).astype(np.float32).T
    out = np.full((37, 53), np.nan, np.float32)
    kernels.swiglu(gate, up, out)
    np.testing.assert_allclose(out, gate / (1 + np.exp(-gate)) * up, rtol=1e-5)
    raises("holds float64", lambda: kernels.swiglu(gate.astype(float), up, out))
    raises("negative", lambda: kernels.swiglu(gate[::-1], up, out))

    table = gate[0].copy()
    indices = random.integers(53, size=1001)
    result = kernels.gather(table, indices)
    assert (np.from_dlpack(result) == table[indices]).all()
    raises("taken already", lambda: np.from_dlpack(result))
    raises("out of bounds", lambda: kernels.gather(table, indices + 1000))
    warnings.filterwarnings("ignore", "This process .* is multi-threaded")
    if (child := os.fork()) == 0:
        os._exit(int((np.from_dlpack(kernels.gather(table, indices)) != table[indices]).any()))
    assert os.waitpid(child, 0)[1] == 0, "a forked child has failed"
    alive = weakref.ref(table)
    del table
    gc.collect()
    assert alive() is None, "the table was not given back"


def with_torch(kernels: ModuleType) -> None:
    import torch

    gate, up = torch.randn(2, 1001, 777, device="cuda")
    torch.cuda.synchronize()
    for turn, stream in enumerate([torch.cuda.default_stream(), torch.cuda.Stream()] * 2):
        with torch.cuda.stream(stream):
            # While this holds the stream up, a kernel on any other would run too early, and a call that waited would show.
            out = torch.full((777, 1001), torch.nan, device="cuda").T
            indices = torch.randint(777, (5000,), device="cuda")
            torch.cuda._sleep(10**9)
            late = gate * 2
            kernels.swiglu(late, up, out)
            result = kernels.gather(out[3], indices)
            other = torch.cuda.Stream()
            with torch.cuda.stream(other):
                gathered = torch.from_dlpack(result) + 0
            # The first turn loads each kernel, which does wait.
            assert turn == 0 or not stream.query(), "a call has waited for the GPU"
            other.synchronize()
            torch.testing.assert_close(out, torch.nn.functional.silu(late) * up)
            assert torch.equal(gathered, out[3][indices])

    held = torch.cuda.memory_allocated()
    free = torch.cuda.mem_get_info()[0]
    for _ in range(500):
        torch.from_dlpack(kernels.gather(gate[0] + 1, indices.repeat(1000)))
    assert torch.cuda.memory_allocated() == held and free - torch.cuda.mem_get_info()[0] < 1 << 30, "memory has piled up"

    kernels.gather(gate[0], indices + 1000)
    raises("out of bounds", kernels.synchronize)
    kernels.gather(gate[0], indices + 1000)
    torch.cuda.synchronize()
    raises("out of bounds", lambda: kernels.swiglu(gate, up, out))
    raises("resolve_neg", lambda: kernels.swiglu(torch.complex(gate, up).conj().imag, up, out))
    raises("the tensor is on cpu", lambda: kernels.swiglu(gate.cpu(), up, out))
    print(f"python: PyTorch {torch.__version__} on {torch.cuda.get_device_name()} agrees")


def in_a_graph(kernels: ModuleType) -> None:
    import torch

    gate, up, out = torch.randn(3, 101, 77, device="cuda")
    indices = torch.randint(77, (500,), device="cuda")
    gathered = torch.empty(500, device="cuda")

    def step() -> None:
        kernels.swiglu(gate * 2, up, out)
        kernels.gather_into(out[3], indices, gathered)

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        raises("allocate before the capture", lambda: kernels.gather(out[3], indices))
        step()
    for _ in range(3):
        gate.normal_()
        gathered.fill_(torch.nan)
        graph.replay()
        torch.testing.assert_close(gathered, (torch.nn.functional.silu(gate * 2) * up)[3][indices])
    kernels.synchronize()
    indices += 1000
    torch.cuda._sleep(10**8)
    graph.replay()
    raises("out of bounds", kernels.synchronize)
    print("python: so do its graphs")


def with_a_crash(kernels: ModuleType) -> None:
    try:
        kernels.code_size("__global__ void k() {}", "gfx90a")
    except RuntimeError as error:
        print(f"python: no compiler crash was tried: {str(error).splitlines()[0]}")
        return
    raises("the compiler died", lambda: kernels.code_size("#pragma clang __debug crash", "gfx90a"))
    assert kernels.code_size("__global__ void k(int* x) { *x = 1; }", "gfx90a") > 0
    print("python: a compiler crash is an exception")


def main() -> None:
    for_torch = importlib.util.find_spec("torch") and importlib.import_module("torch").cuda.is_available()
    with tempfile.TemporaryDirectory(prefix="with space ") as folder:
        kernels = load(sys.argv[1], Path(folder))
        with_numpy(kernels)
        print(f"python: NumPy {np.__version__} on the CPU agrees")
        with_a_crash(kernels)
        if for_torch:
            with_torch(kernels)
            in_a_graph(kernels)


main()
