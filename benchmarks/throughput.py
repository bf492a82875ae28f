"""Tokens a second through the network, on the first paper's grid: python benchmarks/throughput.py --device cuda

The weights are random, which does not change the time. On a GPU it runs in bf16, as extraction does. It then reads 500
generated pages from file to result. `--lengths` and `--batches` cut the grid down for a CPU.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import torch
from markdown_rows import print_head, print_row

import spatial_modernbert
from spatial_modernbert import SpatialModernBertConfig, SpatialModernBertForTableExtraction
from spatial_modernbert.inference.page import Page
from spatial_modernbert.inference.passes import encode
from spatial_modernbert.inference.torch_network import TorchNetwork
from spatial_modernbert.training.generator import draw_pdf, generate_page

LEAST_SECONDS = 1


def seconds(work: Callable[[], object], device: torch.device) -> float:
    """The mean of as many runs as fill LEAST_SECONDS, after one untimed."""
    wait = partial(torch.accelerator.synchronize, device) if device.type != "cpu" else lambda: None
    work()
    wait()
    runs, started = 0, time.perf_counter()
    while time.perf_counter() - started < LEAST_SECONDS:
        work()
        wait()
        runs += 1
    return (time.perf_counter() - started) / runs


def page_of(tokens: int, processor: Any) -> dict[str, Any]:
    """The encoding of the most generated words that fit in that many tokens."""
    words = (word for seed in range(tokens) for word in generate_page(f"speed-{seed}").annotated().page.words)
    chosen = list(islice(words, tokens))
    corners = np.array([(50 * (index % 12), 12 * (index // 12)) for index in range(tokens)], float)
    page = Page(chosen, np.hstack([corners, corners + np.array([35, 9])]), 600, tokens, np.zeros(tokens, int))
    return processor.encode(page.select(np.arange(processor.encode(page)["word_ids"][tokens - 1])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--lengths", type=int, nargs="+", default=[128, 256, 512, 1024, 2048])
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 8, 64])
    parser.add_argument("--pages", type=int, default=500)
    arguments = parser.parse_args()
    pipeline = spatial_modernbert.load(device=arguments.device)
    processor, device = pipeline.processor, pipeline.device
    pages = [page_of(length, processor) for length in arguments.lengths]
    print_head("preset", "batch", *(f"{length:,} tokens" for length in arguments.lengths))
    for preset in ("compact", "paper"):
        model: Any = SpatialModernBertForTableExtraction(SpatialModernBertConfig.from_preset(preset))
        with TorchNetwork(model.eval().to(device), processor, in_bf16=device.type == "cuda").running():
            for size in arguments.batches:
                batches = (processor.collate([page] * size).to(device) for page in pages)
                rates = (own["input_ids"].numel() / seconds(partial(encode, model, **own), device) for own in batches)
                print_row(preset, size, *(f"{rate:,.0f}" for rate in rates))
    pdf = draw_pdf([generate_page(f"speed-{seed}") for seed in range(arguments.pages)])
    print(f"\n{arguments.pages / seconds(partial(pipeline, pdf), device):,.0f} pages a second, from file to result.")


if __name__ == "__main__":
    main()
