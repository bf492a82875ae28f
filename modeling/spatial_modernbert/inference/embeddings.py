"""How a place on the page enters the model."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .clues import N_CLUES
from .encoding import BOX_SCALE
from .features import ANCHORS, N_GAPS, N_NEIGHBOURS, N_TRAITS
from .groups import take
from .word_records import SPELLING_BUCKETS

# A band is (anchor, share of the rotary angles, shortest wavelength, longest wavelength), in text heights.
Band = tuple[str, float, float, float]


def attention_bands(layer: int) -> list[Band]:
    """Columns align left, right or centred, so the layers take turns."""
    edge = ("phrase_left", "phrase_right", "phrase_x")[layer % 3]
    wall = ("wall_top", "wall_left")[layer % 2]
    return [(edge, 7 / 24, 2.5, 250), ("y", 8 / 24, 2.5, 250), ("order", 2 / 24, 6, 50), (wall, 2 / 24, 5, 37)]


LINK_BANDS: dict[str, list[Band]] = {
    "same_table": [("phrase_x", 3 / 16, 20, 300), ("y", 5 / 16, 6, 300)],
    "same_cell": [
        ("phrase_left", 2 / 16, 5, 250),
        ("phrase_x", 2 / 16, 5, 150),
        ("phrase_right", 1 / 16, 11, 70),
        ("y", 4 / 16, 2.5, 250),
        ("wall_top", 1 / 16, 5, 23),
        ("wall_left", 1 / 16, 11, 47),
    ],
    "same_row": [("y", 6 / 16, 2.5, 250), ("wall_top", 1 / 16, 5, 23), ("wall_bottom", 1 / 16, 7, 31)],
    "same_column": [
        ("phrase_left", 3 / 16, 5, 250),
        ("phrase_right", 3 / 16, 5, 250),
        ("phrase_x", 3 / 16, 5, 250),
        ("wall_left", 1 / 16, 11, 47),
    ],
    "key_value": [("phrase_left", 4 / 16, 5, 250), ("y", 5 / 16, 2.5, 250)],
    "same_span": [
        ("phrase_left", 3 / 16, 5, 250),
        ("x", 1 / 16, 9, 60),
        ("y", 5 / 16, 2.5, 400),
        ("order", 1 / 16, 7, 40),
    ],
    "same_item": [("y", 7 / 16, 2.5, 400), ("wall_top", 1 / 16, 5, 23), ("order", 1 / 16, 30, 150)],
}


def frequencies(count: int, shortest: float, longest: float, device: torch.device) -> Tensor:
    return 2 * math.pi / torch.logspace(math.log10(shortest), math.log10(longest), count, device=device)


def rotary(anchors: Tensor, bands: Sequence[Band], width: int) -> tuple[Tensor, Tensor]:
    """Cosines and sines [batch, words, width]. Angles that no band takes are 0, and match by content alone."""
    places = anchors.mT.nan_to_num(posinf=-1.0)
    parts = [
        places[:, ANCHORS.index(name), None]
        * frequencies(int(share * (width // 2) + 1e-6), short, long, anchors.device)[:, None]
        for name, share, short, long in bands
    ]
    angles = torch.cat(parts, 1)
    angles = nn.functional.pad(angles, (0, 0, 0, width // 2 - angles.shape[1])).mT
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([cos, cos], -1), torch.cat([sin, sin], -1)


class BoxTable(nn.Embedding):
    def sinusoids(self) -> Tensor:
        """The first Transformer's position encoding, a sine and a cosine in turn, in the shape of the weights."""
        places, width = self.weight.shape
        angles = torch.arange(places)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, :width]


class BoxEmbeddings(nn.Module):
    """The paper's six tables (x0, y0, x1, y1, width, height), or the first four, side by side."""

    def __init__(self, sizes: Sequence[int]) -> None:
        super().__init__()
        self.tables = nn.ModuleList(BoxTable(BOX_SCALE + 1, size) for size in sizes)

    def forward(self, bbox: Tensor) -> Tensor:
        values = torch.cat([bbox, (bbox[..., 2:] - bbox[..., :2]).clamp(min=0)], -1)
        return torch.cat([table(values[..., index]) for index, table in enumerate(self.tables)], -1)


class ClueEmbeddings(nn.Module):
    """Both parts start at zero, so a spelling that training never showed adds nothing."""

    def __init__(self, hidden_size: int, spelling_size: int) -> None:
        super().__init__()
        self.spellings = nn.Parameter(torch.zeros(SPELLING_BUCKETS, spelling_size))
        self.project = nn.Linear(spelling_size, hidden_size, bias=False)
        self.clues = nn.Parameter(torch.zeros(N_CLUES, hidden_size))

    def spell(self, spellings: Tensor, table: Tensor) -> Tensor:
        sums = nn.functional.embedding_bag(spellings.flatten(0, 1), table, mode="sum", padding_idx=0)
        pooled = sums.unflatten(0, spellings.shape[:2]) / (spellings > 0).sum(-1, keepdim=True).clamp(min=1).sqrt()
        return 12 * self.project(pooled.to(self.clues.dtype))

    def forward(self, spellings: Tensor, clues: Tensor) -> Tensor:
        return self.spell(spellings, self.spellings) + 6 * (clues.to(self.clues.dtype) @ self.clues)


class WordEmbeddings(nn.Module):
    """A word's pooled tokens, its geometry as smooth waves, and a glance at the words around it."""

    ANCHOR_WAVES, GAP_WAVES, GLANCE = 6, 3, 32

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        geometry_size = (len(ANCHORS) - 1) * 2 * self.ANCHOR_WAVES + N_GAPS * (2 * self.GAP_WAVES + 1)
        self.text = nn.Linear(hidden_size, hidden_size, bias=False)
        self.traits = nn.Linear(N_TRAITS, hidden_size, bias=False)
        self.geometry = nn.Linear(geometry_size, hidden_size)
        self.mix = nn.Sequential(
            nn.LayerNorm(hidden_size),
            nn.Linear(hidden_size, 2 * hidden_size),
            nn.GELU(),
            nn.Linear(2 * hidden_size, hidden_size),
        )
        self.glance = nn.Linear(hidden_size, self.GLANCE, bias=False)
        self.neighbours = nn.Linear(N_NEIGHBOURS * self.GLANCE, hidden_size, bias=False)

    def waves(self, anchors: Tensor, gaps: Tensor) -> Tensor:
        """A missing wall or neighbour gives zeros, which no real value does."""
        # The words come last until the end, as arithmetic is quickest along a long axis.
        places = anchors.mT[:, :-1, None]  # a word's number in reading order only means something beside another's
        gaps = gaps.mT[:, :, None]
        sizes = gaps.nan_to_num(posinf=0.0)
        sizes = sizes.sign() * (4 * sizes.abs()).log1p()
        far = places.nan_to_num(posinf=0.0) * frequencies(self.ANCHOR_WAVES, 4, 300, gaps.device)[:, None]
        near = sizes * frequencies(self.GAP_WAVES, 1.2, 10, gaps.device)[:, None]
        place_waves = torch.cat([far.sin(), far.cos()], 2) * (0.5 * places.isfinite())
        gap_waves = torch.cat([near.sin(), near.cos(), sizes / 3], 2) * gaps.isfinite()
        return torch.cat([place_waves.flatten(1, 2), gap_waves.flatten(1, 2)], 1).mT

    def forward(
        self, text: Tensor, anchors: Tensor, gaps: Tensor, traits: Tensor, neighbours: Tensor, clues: Tensor | float
    ) -> Tensor:
        words = (
            self.text(text)
            + clues
            + 4 * self.traits(traits.to(text.dtype))
            + 2 * self.geometry(self.waves(anchors, gaps).to(text.dtype))
        )
        words = words + self.mix(words)
        glances = nn.functional.pad(self.glance(words), (0, 0, 1, 0))  # row 0 stands for "no neighbour"
        return words + self.neighbours(take(glances, (neighbours + 1).flatten(1)).view(*words.shape[:2], -1))
