"""With no flag, a search finds what was typed."""

import random
from pathlib import Path

import pytest

import count2query
from count2query import Searcher
from eval.data import Data
from eval.labels import exact_matches
from eval.quality.lab import Lab
from tests.support import DATA

# Each query, the passage that it means, and one that its fragments would find first.
CASES = [
    ("4.2.1", "Version 4.2.1 brings a faster start and a new menu.", "Version 1.2.4 is out."),
    ("0.5 ml", "Draw up 0.5 ml of the vaccine with a clean needle.", "5 ml at 0 degrees."),
    ("12,000", "The hall seats 12000 people on a good night.", "12 of 3,000 left."),
    ("U.K.", "Sales in the U.K. rose again during the spring.", "U is before K."),
    ("type D", "They fell back on a battery of type D after the storm.", "I'd type."),
    ("F# book", "A book on F# for people who like functions.", "A book on F."),
    ("parse header", "Call parseHeaderFields before anything else.", "The end."),
    ("ZT8800", "The pump ZT-8800 fits all of our tanks.", "The pump ZT-8801."),
    ("aquapure", "The Aquapure™ filter lasts a year.", "A filter."),
    ("party 🎈", "A party today 🎈 with cake for everybody.", "A party today."),
]


def test_what_was_typed_comes_first():
    passages = {
        f"{kind}{number}": case[place]
        for number, case in enumerate(CASES)
        for place, kind in ((1, "right"), (2, "wrong"))
    }
    count2query.build_index(passages, index="index")
    found = Searcher("index").batch_search({number: case[0] for number, case in enumerate(CASES)}, k=1)
    assert [hits.docids for hits in found.values()] == [[f"right{number}"] for number in range(len(CASES))]


def test_no_number_is_added_to_a_passage_that_lacks_it():
    subjects = [f"subject{letter} other{letter} {number}.5" for number, letter in enumerate("abcdefghijklmnopqrst")]
    passages = [" ".join(random.Random(i).sample(subjects[i % 20].split(), 2)) for i in range(400)]
    added = count2query.train("table", collection=enumerate(passages)).method.terms_from_passages
    assert "subjecta" in added and not [term for term in added if "." in term]


@pytest.mark.parametrize(("query", "notes"), [('"wild rice"', 1), ("rice -wild", 1), ('wild-rice -5 6"', 0)])
def test_operators_are_plain_words_and_that_is_said_once(demo_index, query, notes, caplog, cli):
    searcher = Searcher(demo_index)
    assert searcher.search(query) == searcher.search(query) == searcher.search(query.replace('"', "").replace("-", " "))
    assert caplog.text.count("not operators") == notes
    assert cli(f"search --index {demo_index} --query '{query}'").err.count("not operators") == notes


@pytest.mark.real_data
@pytest.mark.parametrize("folder", sorted((DATA.parent / "inputs" / "text").glob("*")), ids=lambda folder: folder.name)
def test_each_sample_topic_has_its_passage_first(folder):
    count2query.build_index(folder / "collection.tsv", index="index")
    count2query.search("index", folder / "topics.tsv", "run")
    assert count2query.evaluate(folder / "qrels.txt", "run", ["P@1"])["P@1"] == 1


@pytest.mark.real_data
def test_dotted_numbers_and_short_passages_are_found():
    lab = Lab(Path("lab"))
    found, numbers = exact_matches.dotted_numbers(lab, Data(str(DATA / "stackexchange")))
    assert found > 0.99 * numbers > 700
    bm25, ours = exact_matches.known_items(lab, list(Data(str(DATA / "boolq")).topics("train").values()))
    assert ours > bm25 - 0.005
