"""Columns of unknown names are told by their values, or else reported."""

import csv
import io
import json
import random
import re
import shlex

import pytest

from moodvane.core.errors import MoodvaneError
from moodvane.core.post import post_key

TIMES = ["2024-05-01 10:00:00", "2024-05-01 10:05:00", "2024-05-01 10:09:00"]
IDS = ["1785610110366658617", "1785611368657858622", "1785612375290818626"]
NAMES = ["ann", "bo", "ann"]
LINKS = [f"https://x.com/{name}/status/{id}" for name, id in zip(NAMES, IDS, strict=True)]


def table(**columns):
    columns = {"text": ["a fine day", "so it is", "a fine day"], "time": TIMES} | columns
    return [list(columns), *zip(*columns.values(), strict=True)]


def suggested(notes):
    options = re.findall(r"--map (\w+=(?:'[^']*'|\w+))", notes)
    return [dict([shlex.split(option)[0].split("=", 1)]) for option in options]


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_ids_parents_and_authors_are_told_by_their_values(read, suffix):
    header, *rows = table(a=["", IDS[0], ""], b=NAMES, c=LINKS, d=IDS, id=[1, 2, 3])
    records = [dict(zip(header, row, strict=True)) | {"f": 1} for row in rows]
    for record in records:
        record["content"] = record.pop("text")
    found = read(f"p.{suffix}", [header, *rows] if suffix == "csv" else records)
    assert [(p.platform, p.id, p.author, p.parent_id) for p in found.posts] == [
        ("x", IDS[0], "ann", ""),
        ("x", IDS[1], "bo", IDS[0]),
        ("x", IDS[2], "ann", ""),
    ]
    assert "'d' as id" in found.notes and "unused" not in found.notes


def test_a_link_gives_the_id_and_the_author(read):
    posts = read("p.csv", table(page=LINKS)).posts
    assert [(post.id, post.author) for post in posts] == list(zip(IDS, NAMES, strict=True))


def test_users_long_ids_are_not_taken_for_the_posts(read):
    users = ["1285610110366658617", "1385610110366658617", "1485610110366658617"]
    found = read("p.csv", table(x=users))
    assert {post.id for post in found.posts} == {""} and "'x' (--map" in found.notes


def test_an_id_that_stands_for_two_posts_merges_none(read):
    rows = table(id=[f"thread-{n}" for n in (1, 1, 2)])
    assert len(set(map(post_key, read("p.csv", rows).posts))) == 3


@pytest.mark.parametrize("name", ["who", "Posted by (name)", "#", ""])
def test_a_suggested_map_works_even_beside_a_file_without_the_column(save, read_paths, name):
    paths = [save("a.csv", table(**{name: NAMES}))]
    paths += [save("b.csv", table())] if name.strip("#") else []
    [mapping] = suggested(read_paths(*paths).notes)
    found = read_paths(*paths, mapping=mapping)
    assert [post.author for post in found.posts[:3]] == NAMES and "unused" not in found.notes
    with pytest.raises(MoodvaneError, match="no column 'woh'"):
        read_paths(*paths, mapping={"author": "woh"})


def test_a_list_is_never_suggested_as_the_text(read):
    record = {
        "said": "a fine day",
        "tags": [{"label": "a very long label indeed"}],
        "date": TIMES[0],
    }
    with pytest.raises(MoodvaneError) as caught:
        read("p.jsonl", [record])
    assert read("p.jsonl", [record], mapping=suggested(str(caught.value))[0]).texts == [
        "a fine day"
    ]


def test_the_fuller_text_is_taken_and_another_text_is_reported(read):
    whole = "The coast train was an hour late and nobody told us anything at all"
    texts = [whole[:50] + "…", "so it is", "a fine day"]
    found = read("p.csv", table(text=texts, whole=[whole, "", ""]))
    assert found.texts == [whole, *texts[1:]]
    assert (
        "'story' (--map text=story)"
        in read("p.csv", table(story=[f"{n} {whole}" for n in "abc"])).notes
    )


def test_a_title_over_many_texts_is_their_parent_s(read):
    posts = read("p.csv", table(title=["Fine day"] * 3, text=list("abc"))).posts
    assert [(post.text, post.parent_text) for post in posts] == [(t, "Fine day") for t in "abc"]


def test_cells_that_a_repair_dropped_are_reported(read):
    *rows, last = table(likes=[1, 2, 3])
    assert re.search(
        r"1 cells were dropped.*p\.csv:4 \('extra'\)",
        read("p.csv", [*rows, [*last, "extra"]]).notes,
    )


FLAT = """weibo_tools/*.csv weibo_tools/mediacrawler* weibo_tools/weibospider* x_tools/t*.csv
    x_tools/sp*.csv x_tools/snscrape.json"""
FIELDS = ["id", "author", "author_name", "parent_id", "repost_of", "quote_of"]


def records_of(path):
    if path.suffix == ".csv":
        text = path.read_bytes().decode("gb18030" if "gbk" in path.name else "utf-8-sig", "replace")
        header, *rows = csv.reader(io.StringIO(text, newline=""))
        return [dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header)]
    text = path.read_text()
    records = json.loads(text) if text[0] == "[" else map(json.loads, text.splitlines())
    return list(map(flatten, records))


def flatten(record, prefix=""):
    flat = {}
    for key, value in record.items():
        flat |= flatten(value, f"{prefix}{key}.") if type(value) is dict else {prefix + key: value}
    return flat


@pytest.mark.parametrize("seed", range(4))
def test_renamed_and_shuffled_columns_of_real_files_are_right_or_reported(data, read, seed):
    chance = random.Random(seed)
    paths = sorted(path for glob in FLAT.split() for path in (data / "formats").glob(glob))
    assert len(paths) >= 15
    for path in paths:
        records = records_of(path)[:150]
        keys = list(dict.fromkeys(key for record in records for key in record))

        def saved(names, path=path, records=records):
            if path.suffix != ".csv":
                return read("p.jsonl", [{names[k]: r[k] for k in names if k in r} for r in records])
            return read("p.csv", [names.values(), *([r[key] for key in names] for r in records)])

        clean = saved({key: key for key in keys})
        columns = {
            f: clean.findings[0].mapping[f] for f in FIELDS if f in clean.findings[0].mapping
        }
        renamed = chance.sample(list(columns.values()), chance.randint(1, len(columns)))
        chance.shuffle(keys)
        names = {key: f"col{keys.index(key)}" if key in renamed else key for key in keys}
        found = saved(names)
        assert found.times == clean.times or ("id" in columns and columns["id"] in renamed)
        for attribute, fields in {
            "id": ["id"],
            "author": ["author", "author_name"],
            "parent_id": FIELDS[3:],
        }.items():
            got, right = ([getattr(p, attribute) for p in one.posts] for one in (found, clean))
            lost = [names[columns[f]] for f in fields if columns.get(f) in renamed]
            reported = [name for name in lost if f"'{name}' (--map " in found.notes]
            assert got == right or reported, (path.name, attribute, lost, renamed, found.notes)
