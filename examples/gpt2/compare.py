"""Compares the example's tokens with those of `transformers`, and on a GPU its speed with PyTorch's.

    python3 compare.py target/release/gpt2 FOLDER

PyTorch's side has f16 weights, a static cache, and a CUDA graph each for the prompt and for a step. Neither side waits for a token.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable

import torch
import torch.nn.functional as F
from transformers import GPT2LMHeadModel

SENTENCES: list[str] = [
    "The best way to learn about graphics cards is",
    "In 1905 a clerk at the patent office in Bern wrote four papers.",
    "She opened the door, and saw that the garden had",
    "To make bread you need flour, water, salt and",
]
TOKENS: int = 64


def ours(prompt: str, *options: str) -> dict:
    command = [*sys.argv[1:3], prompt, f"--tokens={TOKENS}", "--bench", *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


class Peer:
    """GPT-2 on PyTorch's own fused operators, for one prompt."""

    def __init__(self, model: GPT2LMHeadModel, prompt: list[int]) -> None:
        self.body = model.transformer
        self.length = len(prompt)
        room = (self.length + TOKENS + 15) // 16 * 16
        self.tokens = torch.tensor(prompt + [0] * (room - self.length), device="cuda")
        self.position = torch.tensor([self.length], device="cuda")
        self.places = torch.arange(room, device="cuda")
        self.caches = torch.zeros(len(self.body.h), 2, 1, model.config.n_head, room, 64, device="cuda", dtype=torch.half)

    def forward(self, x: torch.Tensor, attend: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]) -> torch.Tensor:
        for layer, cache in zip(self.body.h, self.caches):
            own = layer.attn.c_attn(layer.ln_1(x)).view(1, len(x), 3, -1, 64).permute(2, 0, 3, 1, 4)
            x = x + layer.attn.c_proj(attend(own, cache)[0].transpose(0, 1).reshape(x.shape))
            x = x + layer.mlp.c_proj(F.gelu(layer.mlp.c_fc(layer.ln_2(x)), approximate="tanh"))
        return F.linear(self.body.ln_f(x[-1:]), self.body.wte.weight).argmax(1)

    def prefill(self) -> None:
        def attend(own: torch.Tensor, cache: torch.Tensor) -> torch.Tensor:
            cache[:, :, :, : self.length] = own[1:]
            return F.scaled_dot_product_attention(*own, is_causal=True)

        x = self.body.wte(self.tokens[: self.length]) + self.body.wpe.weight[: self.length]
        self.tokens[self.length : self.length + 1] = self.forward(x, attend)

    def step(self) -> None:
        mask = torch.where(self.places <= self.position, 0.0, -torch.inf).half().view(1, 1, 1, -1)

        def attend(own: torch.Tensor, cache: torch.Tensor) -> torch.Tensor:
            cache.index_copy_(3, self.position, own[1:])
            return F.scaled_dot_product_attention(own[0], *cache, attn_mask=mask)

        token = self.forward(self.body.wte(self.tokens[self.position]) + self.body.wpe(self.position), attend)
        self.position += 1
        self.tokens.index_copy_(0, self.position, token)

    def seconds(self, work: Callable[[], None]) -> float:
        """Those of one replay, in runs of as many as there are steps."""
        work()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work()
        times = []
        for _ in range(9):
            self.position.fill_(self.length)
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            for _ in range(TOKENS - 1):
                graph.replay()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) / 1e3 / (TOKENS - 1))
        return statistics.median(times)


def agreeing(a: list[int], b: list[int]) -> int:
    return next((index for index, (x, y) in enumerate(zip(a, b)) if x != y), len(a))


@torch.no_grad()
def main() -> None:
    has_gpu = torch.cuda.is_available()
    device = "cuda" if has_gpu else "cpu"
    exact = GPT2LMHeadModel.from_pretrained(sys.argv[2], dtype=torch.float32).to(device).eval()
    half = GPT2LMHeadModel.from_pretrained(sys.argv[2], dtype=torch.half).to(device).eval()
    long = [" ".join(SENTENCES * count) for count in [3, 11, 20]]
    all_agree = True
    for prompt in SENTENCES + long if has_gpu else SENTENCES:
        found = ours(prompt)
        tokens = torch.tensor([found["prompt"]], device=device)
        for _ in range(TOKENS):
            tokens = torch.cat([tokens, exact(tokens, logits_to_keep=1).logits.argmax(2)], 1)
        expected = tokens[0, -TOKENS:].tolist()
        all_agree &= found["tokens"] == expected
        line = f"{len(found['prompt']):4} tokens: {agreeing(found['tokens'], expected)} of {TOKENS} agree with f32"
        if has_gpu:
            peer = Peer(half, found["prompt"])
            for name, work in [("prefill", peer.prefill), ("step", peer.step)]:
                theirs = peer.seconds(work)
                line += f"; {name} {found[name] * 1e6:.0f} against {theirs * 1e6:.0f} µs, {theirs / found[name]:.2f}"
            line += f"; PyTorch's f16 agrees on {agreeing(peer.tokens[peer.length :].tolist()[:TOKENS], expected)}"
        print(line, flush=True)
    sys.exit(0 if all_agree else "some tokens differ")


main()
