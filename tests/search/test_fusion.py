import numpy as np
import pytest

from app.search.fusion import Recipe, Signal, fuse, reciprocal_ranks
from app.search.scores import Scores
from app.store.chunks import ChunkKey


def test_a_list_that_stands_out_outweighs_one_that_does_not():
    sure = Signal({1: 9.0, 2: 8.0, 3: 7.0}, mean=0, deviation=1)
    unsure = Signal({3: 0.52, 2: 0.51, 1: 0.5}, mean=0.45, deviation=0.05)
    fused = reciprocal_ranks([unsure, sure], k=10)
    assert sorted(fused, key=lambda at: -fused[at]) == [1, 2, 3]


def test_equal_scores_share_a_rank():
    fused = reciprocal_ranks([Signal({1: 5.0, 2: 5.0, 3: 5.0, 4: 4.0}, 0, 1)], k=10)
    assert fused[1] == fused[3] == 1 and fused[4] == pytest.approx(11 / 12)


def test_the_node_boost_lifts_a_chunk_that_no_list_found_and_is_not_capped():
    keys = [ChunkKey(n, node=10, fingerprint=n, is_wide=False) for n in (1, 2)]
    listed, routed = fuse(keys, [Signal({1: 3.0}, 0, 1)], {10: 1.0}, Recipe(node_weight=0.4))
    assert (listed.score, routed.score) == (pytest.approx(1.4), pytest.approx(0.4))


def test_sparse_scores_sum_select_and_count_their_zeros():
    def part(addresses, values):
        return np.array(addresses, np.int64), np.array(values, np.float32)

    scores = Scores.summed([part([5, 9], [1, 2]), part([2, 9], [1, 4])])
    assert scores.top(2) == {9: 6, 2: 1}
    assert scores.at([9, 7, 99]).tolist() == [6, 0, 0]
    assert scores.within([range(0, 3), range(9, 10)]).top(9) == {9: 6, 2: 1}
    dense = np.array([1, 1, 6, 0, 0, 0, 0, 0])
    assert scores.spread(8) == pytest.approx((dense.mean(), dense.std()))
