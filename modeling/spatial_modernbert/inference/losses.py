"""The training losses. Each is 0 where its labels are absent, so that differently labelled sets mix in one batch."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from .field_targets import CANDIDATE, EXCLUDED, KEY, KEY_ROLE, ROLE, SPAN, VALUE_ROLE
from .targets import COLUMN_CYCLE, IGNORE, RELATIONS, STEPS, TABLE, grid_to_flags, grid_to_links, split_tags

HINT_WEIGHT = 2.0  # a partly labelled page has few words that teach anything


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def tag_loss(logits: Tensor, tags: Tensor) -> Tensor:
    losses = functional.cross_entropy(
        logits.flatten(0, 1).float(), tags.flatten(), ignore_index=IGNORE, reduction="none"
    )
    return masked_mean(losses, tags.flatten() != IGNORE)


def box_loss(predicted: Tensor, boxes: Tensor, mask: Tensor) -> Tensor:
    """Mean squared error of boxes given as fractions of the page."""
    return masked_mean((predicted.float() - boxes).square().mean(-1), mask)


def column_consistency_loss(logits: Tensor, tags: Tensor) -> Tensor:
    """The variance of the expected column index within each true column, summed over columns and averaged over pages.

    The paper leaves two things open. O counts as index -1, and the variance divides by n, so a lone token gives 0.
    """
    indices = split_tags(torch.arange(logits.shape[-1], device=logits.device))[0]
    expected = (logits.float().softmax(-1) * indices).sum(-1, keepdim=True)  # [batch, positions, 1]
    members = split_tags(tags)[0][..., None] == torch.arange(
        COLUMN_CYCLE, device=tags.device
    )  # [batch, positions, columns]
    sizes = members.sum(1, keepdim=True).clamp(min=1)
    means = (expected * members).sum(1, keepdim=True) / sizes
    return masked_mean(((expected - means).square() * members / sizes).sum((1, 2)), (tags != IGNORE).any(1))


def flag_loss(logits: Tensor, grid: Tensor) -> Tensor:
    flags = torch.stack(grid_to_flags(grid), -1).float()
    losses = functional.binary_cross_entropy_with_logits(logits.float(), flags, reduction="none")
    return masked_mean(losses.sum(-1), grid[..., TABLE] != IGNORE)


def link_scores(queries: Tensor, keys: Tensor, *, directed: bool = False) -> Tensor:
    """Logits [..., words, words] from one link head's [..., words, link_size] outputs."""
    with torch.autocast("cpu", enabled=False):  # in bf16, each table's own size would need a kernel compiled
        scores = queries.float() @ keys.float().transpose(-1, -2)
    return scores if directed else scores + scores.transpose(-1, -2)


def hardest_pairs_loss(scores: Tensor, linked: Tensor) -> Tensor:
    """Summed over words, a soft maximum over each word's wrong pairs: a few hard pairs outweigh many easy ones."""
    scores = scores.float()
    false_links = scores.masked_fill(linked, -1e4).logsumexp(-1)
    missed_links = (-scores).masked_fill(~linked, -1e4).logsumexp(-1)
    return (functional.softplus(false_links) + functional.softplus(missed_links)).sum()


def table_link_loss(queries: Tensor, keys: Tensor, grid: Tensor) -> Tensor:
    """Links are only asked of table words, and all but "same table" only within one table, as the decoder asks them."""
    total = queries[:, :, :0].sum().float()  # 0, but part of the graph
    for page_queries, page_keys, page_grid in zip(queries, keys, grid, strict=True):
        tables = page_grid[:, TABLE]
        inside = tables >= 0
        same_table = tables[inside, None] == tables[inside]
        total = total + hardest_pairs_loss(link_scores(page_queries[0, inside], page_keys[0, inside]), same_table)
        for table in tables[inside].unique():
            members = tables == table
            linked = torch.stack(grid_to_links(page_grid[members])[1:])
            total = total + hardest_pairs_loss(link_scores(page_queries[1:, members], page_keys[1:, members]), linked)
    return total / (grid[..., TABLE] >= 0).sum().clamp(min=1) / len(RELATIONS)


def hint_loss(logits: Tensor, hints: Tensor, present: Tensor) -> Tensor:
    """For partly labelled pages: no word has a label that it is excluded from, and the best candidate has its own."""
    chances = logits.float().softmax(-1)[..., 1:].unflatten(-1, (-1, len(STEPS))).sum(-1)  # [batch, positions, labels]
    excluded, candidates = hints == EXCLUDED, hints == CANDIDATE
    wrong = -(1 + 1e-6 - (chances * excluded).sum(-1)).clamp(min=1e-7).log() * excluded.any(-1)
    missed = -((chances * candidates).amax(1) + 1e-7).log() * candidates.any(1)
    return HINT_WEIGHT * (wrong.sum() + missed.sum()) / present.sum().clamp(min=1)


def page_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """The document's type, and whether the page has any pair or line item."""
    has_spans = functional.binary_cross_entropy_with_logits(
        logits[:, -1].float(), (truth[:, 1] > 0).float(), reduction="none"
    )
    return tag_loss(logits[:, None, :-1], truth[:, :1]) + masked_mean(has_spans, truth[:, 1] != IGNORE)


def parent_loss(scores: Tensor, pairs: Tensor, parents: Tensor) -> Tensor:
    """Each header picks one of its candidates, or none, whose score is 0. `parents` is [batch, cells]."""
    scores, real, children = scores.float().clamp(max=50), pairs[..., 0] >= 0, pairs[..., 0].clamp(min=0)
    zeros = scores.new_zeros(parents.shape)
    rivals = zeros.scatter_add(1, children, scores.exp() * real)
    chosen = zeros.scatter_add(1, children, scores * (real & (parents.gather(1, children) == pairs[..., 1])))
    return masked_mean(rivals.log1p() - chosen, parents != IGNORE)


def group_link_loss(queries: Tensor, keys: Tensor, groups: Tensor) -> Tensor:
    """`groups` is [batch, words]. Links are asked only of words that are in a group."""
    total = queries[:, :0].sum().float()
    for page_queries, page_keys, page_groups in zip(queries, keys, groups, strict=True):
        if (inside := page_groups >= 0).any():
            linked = page_groups[inside, None] == page_groups[inside]
            total = total + hardest_pairs_loss(link_scores(page_queries[inside], page_keys[inside]), linked)
    return total / (groups >= 0).sum().clamp(min=1)


def key_value_link_loss(queries: Tensor, keys: Tensor, pairs: Tensor) -> Tensor:
    """Each word of a value picks the words of its key, among those of all keys and values."""
    total = queries[:, :0].sum().float()
    paired = (pairs[..., ROLE] == KEY_ROLE) | (pairs[..., ROLE] == VALUE_ROLE)
    asked = paired & (pairs[..., KEY] != IGNORE)
    for page_queries, page_keys, page_pairs, offered, values in zip(queries, keys, pairs, paired, asked, strict=True):
        if values.any():
            scores = link_scores(page_queries[offered], page_keys[values], directed=True).T
            linked = (page_pairs[values, KEY:, None] == page_pairs[offered, SPAN]).any(1)
            total = total + hardest_pairs_loss(scores, linked)
    return total / asked.sum().clamp(min=1)
