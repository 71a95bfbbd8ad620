"""A table's rule raises k1 and b for a long query, wherever one is scored, unless the user says otherwise."""

import math
import pickle
import random

import pytest

import count2query
from count2query import Searcher, Table
from expander.long_queries import LongQueryRule
from tests.support import random_passages, zipf_words

PASSAGES = random_passages(5, 300)
SHORT, MIDDLING, LONG = (" ".join(zipf_words(random.Random(length), length)) for length in (16, 32, 200))
RULE = {SHORT: {"k1": 0.9, "b": 0.4}, MIDDLING: {"k1": 1.95, "b": 0.575}, LONG: {"k1": 3, "b": 0.75}}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long") / "index"
    count2query.build_index(PASSAGES, index=folder, store_text=True)
    return folder


def test_parameters_rise_in_steps():
    rule = LongQueryRule(short=16, long=64, k1=3, b=0.75)
    found = [rule.parameters(terms) for terms in range(1000)]
    assert found == sorted(found) and len(set(found)) == 9
    assert (found[16], found[32], found[64]) == ((0.9, 0.4), (1.95, 0.575), (3, 0.75))


def test_each_query_of_a_batch_gets_its_own_parameters(index):
    searcher = pickle.loads(pickle.dumps(Searcher(index)))
    topics = dict(enumerate([LONG, SHORT, MIDDLING] * 20))
    for qid, hits in searcher.batch_search(topics, threads=1).items():
        assert list(hits) == searcher.search(topics[qid]) == Searcher(index, **RULE[topics[qid]]).search(topics[qid])
    assert searcher.search(LONG) != Searcher(index, **RULE[SHORT]).search(LONG)


def test_explain_and_lucene_follow_the_rule(index):
    searcher = Searcher(index)
    for query in RULE:
        [best] = searcher.search(query, 1)
        shares = count2query.explain(index, query, best.docid)
        assert math.fsum(share.body + share.exp for share in shares) == pytest.approx(best.score, rel=1e-6)
        assert searcher.lucene_query(query).equals(Searcher(index, **RULE[query]).lucene_query(query))
    assert not searcher.lucene_query(LONG).equals(Searcher(index, **RULE[SHORT]).lucene_query(LONG))


@pytest.mark.parametrize("given", [{"k1": 0.9}, {"b": 0.4}, {"k1": 1.3}, {"lambda_": 0}])
def test_a_users_value_and_plain_bm25_turn_the_rule_off(index, given):
    assert Searcher(index, **given).search(LONG) == Searcher(index, **RULE[SHORT] | given).search(LONG)


def test_set_bm25_turns_it_off_and_on(index):
    searcher = Searcher(index)
    under_rule = searcher.search(LONG)
    searcher.set_bm25()
    assert searcher.search(LONG) == Searcher(index, **RULE[SHORT]).search(LONG)
    searcher.set_bm25(None, None)
    assert searcher.search(LONG) == under_rule


def test_shards_and_appends_keep_the_rule(index):
    count2query.expand(PASSAGES[:200], index / "table", "shards")
    count2query.build_index(input="shards", index="other")
    count2query.build_index(PASSAGES[200:], index="other", append=True)
    assert Searcher("other").search(LONG) == Searcher(index).search(LONG)


def test_a_counts_table_has_no_rule(table):
    count2query.build_index(PASSAGES, table, "index")
    assert Searcher("index").search(LONG) == Searcher("index", **RULE[SHORT]).search(LONG)


def test_a_question_in_chinese_is_not_long(index):
    table = count2query.train("table", collection={"d1": "北京大学位于海淀区", "d2": "家里养的猫喜欢吃鱼"})
    assert table.method.long_queries.short == 3.5 * Table.load(index / "table").method.long_queries.short
