import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from spatial_modernbert.inference.clusters import Grouping, cluster
from spatial_modernbert.inference.links import vectors_to_links


def by_first_item(groups):
    numbers = {}
    return [numbers.setdefault(group, len(numbers)) for group in groups.tolist()]


def test_one_wrong_link_neither_joins_two_groups_nor_parts_one():
    chances = np.equal.outer(*[[7, 3, 7, 3, 7, 3]] * 2).astype(np.float32)
    chances[0, 1] = chances[1, 0] = 0.9
    chances[2, 4] = chances[4, 2] = 0.1
    assert cluster(chances).tolist() == [0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize("noise", [0.3, 0.55, 0.7, 1])
def test_groups_are_those_of_average_linkage(noise):
    rng = np.random.default_rng(0)
    for count in range(3, 60):
        truth, doubts = rng.integers(0, 5, count), squareform(rng.random(count * (count - 1) // 2)) * noise
        chances = np.abs(np.equal.outer(truth, truth) - doubts).astype(np.float32)
        chosen = np.sort(rng.choice(count, max(2, count - count % 4), replace=False))
        tree = linkage(1 - squareform(chances[np.ix_(chosen, chosen)], checks=False), "average")
        assert cluster(chances, chosen).tolist() == by_first_item(fcluster(tree, 0.5, "distance"))


@pytest.mark.parametrize("most", [5, 400])
def test_means_between_few_or_many_groups(most):
    rng = np.random.default_rng(0)
    groups, chances = np.array(by_first_item(rng.integers(0, most, 500))), rng.random((500, 500), np.float32)
    shares = np.eye(groups.max() + 1)[groups] / np.bincount(groups)
    assert np.allclose(Grouping(groups).between(chances.copy()), shares.T @ chances @ shares, atol=1e-5)


def test_an_item_in_no_group_has_no_say():
    groups, values = Grouping(np.array([1, -1, 0, 1, 1, 0])), np.array([1, 99, 2, 9, 2, 4], np.float32)
    assert groups.means(values[:, None]).tolist() == [[3], [4]]
    assert groups.medians(values).tolist() == [3, 2]
    assert groups.split(np.arange(6)) == [[2, 5], [0, 3, 4]]


@pytest.mark.parametrize("count", [5, 600])
@pytest.mark.parametrize("relation", ["same_row", "key_value"])
def test_a_link_holds_both_ways_but_from_a_key_to_its_value(relation, count):
    queries, keys = np.random.default_rng(0).standard_normal((2, count + 1, 8), np.float32)
    scores = queries[1:] @ keys[1:].T
    logits = scores if relation == "key_value" else scores + scores.T + 1.5
    links = vectors_to_links(lambda _: (queries, keys), {"same_row": 1.5})
    assert np.allclose(links(relation, np.arange(1, count + 1)), 1 / (1 + np.exp(-logits)), atol=1e-5)
