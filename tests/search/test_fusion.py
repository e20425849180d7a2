import numpy as np
import pytest

from app.search.fusion import Recipe, Section, Signal, fuse, reciprocal_ranks
from app.search.scores import Scores


def test_a_list_that_stands_out_outweighs_one_that_does_not():
    sure = Signal({1: 9.0, 2: 8.0, 3: 7.0}, mean=0, deviation=1)
    unsure = Signal({3: 0.52, 2: 0.51, 1: 0.5}, mean=0.45, deviation=0.05)
    fused = reciprocal_ranks([unsure, sure], k=10)
    assert sorted(fused, key=lambda at: -fused[at]) == [1, 2, 3]


def test_equal_scores_share_a_rank():
    fused = reciprocal_ranks([Signal({1: 5.0, 2: 5.0, 3: 5.0, 4: 4.0}, 0, 1)], k=10)
    assert fused[1] == fused[3] == 1 and fused[4] == pytest.approx(11 / 12)


def section(chunks, score=1.0, vector_score=0.0):
    return Section(100 + chunks.start, score, vector_score, chunks, chunks)


def test_the_node_boost_lifts_a_chunk_that_no_list_found_and_is_not_capped():
    recipe = Recipe(node_weight=0.4, size_damping=0, opening_factor=1)
    listed, routed, outside = fuse([3, 2, 1], {1: 1.0}, [section(range(1, 3))], recipe)
    assert (listed.score, routed.score) == (pytest.approx(1.4), pytest.approx(0.4))
    assert outside == (3, 0, 0, 0)


def test_a_short_section_lifts_its_chunks_more_than_a_long_one_and_its_first_chunk_most():
    sections = [section(range(40)), section(range(40, 40)), section(range(40, 42))]
    ranked = fuse([0, 1, 40, 41], {}, sections, Recipe())
    assert [fused.address for fused in ranked] == [40, 41, 0, 1]
    assert {fused.node_score for fused in ranked} == {1}


def test_a_chapters_opening_line_is_lifted_less_than_the_start_of_its_subsection():
    chapter = Section(0, 1.0, 0.0, range(1), range(9))
    fused = fuse([0, 1], {0: 0.5, 1: 0.5}, [chapter, section(range(1, 5))], Recipe())
    assert [f.address for f in fused] == [1, 0]


def test_the_section_of_a_chunk_in_another_script_counts_by_its_vector_alone():
    sections = [section(range(2), score=0.3, vector_score=0.9)]
    ranked = fuse([0, 1], {}, sections, Recipe(), foreign={1})
    assert {fused.address: fused.node_score for fused in ranked} == {0: 0.3, 1: 0.9}


def test_sparse_scores_sum_select_and_count_their_zeros():
    def part(addresses, values):
        return np.array(addresses, np.int64), np.array(values, np.float32)

    scores = Scores.summed([part([5, 9], [1, 2]), part([2, 9], [1, 4])])
    assert scores.top(2) == {9: 6, 2: 1}
    assert scores.at([9, 7, 99]).tolist() == [6, 0, 0]
    assert scores.within([range(0, 3), range(9, 10)]).top(9) == {9: 6, 2: 1}
    dense = np.array([1, 1, 6, 0, 0, 0, 0, 0])
    assert scores.spread(8) == pytest.approx((dense.mean(), dense.std()))
