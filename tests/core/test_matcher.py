import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.core.matcher import Matcher, required_authors, required_literals, searchable
from moodvane.core.post import Original, Post
from moodvane.core.query import any_of, parse, plain
from moodvane.core.query_tree import And, Not, Or
from moodvane.core.text import fold, hashtags


def matches(query, post, language="en"):
    post = Post(post) if isinstance(post, str) else post
    return Matcher([query]).match([post], [language]) == [(0,)]


@pytest.mark.parametrize(
    ("query", "yes", "no"),
    [
        ("mac", ["新Mac发布", "my ＭＡＣ's fan", "#mac", "❤️mac"], ["machine", "macbook", "imac"]),
        ("mac*", ["machine", "新Mac发布", "macbook"], ["imac"]),
        ("caf", ["caf"], ["café"]),
        ("服务", ["這家店的服務太差了", "a服务b"], ["服 务"]),
        ("服務", ["服务"], []),
        ('"late again"', ["LATE  again!", "late\nagain"], ["late, again", "plate again"]),
        ("螈点X3", ["螈点x3很好", "螈点 X3"], ["螈点x30"]),
        ("c++", ["C++20"], ["c", "abc++"]),
        ("#tea", ["#Tea time", "#tea#好喝", "＃tea"], ["tea", "#teapot", "a.example/#tea"]),
        ("#tea*", ["#teapot"], ["teapot"]),
        ("#新品#", ["看#新品#吧", "#新品 来了"], ["新品", "#新品发布#"]),
        ("NOT tea", ["coffee", ""], ["tea"]),
        ("*", ["", "anything"], []),
        ("refund OR 退款", ["re\u200bfund", "re\xadfund", "退\u2060款", "\u200erefund\ufe0f"], []),
        ("{US}", ["The US said", "us and the ＵＳ", "ß İ US"], ["with us", "Us", "BUS"]),
        ("{US} -{WHO}", ["who in the US"], ["WHO in the US"]),
        (
            "snp NEAR/2 deal",
            ["SNP deal", "deal, with the SNP", "snp won't deal"],
            ["snp a b c deal"],
        ),
        ("a NEAR/1 a", ["a b a"], ["a", "a b c a"]),
        ("退款 NEAR/2 (慢 OR slow*)", ["退款真的慢", "slowly 退款"], ["退款真的很慢"]),
        ('"late again" NEAR/0 #tea', ["#tea late again"], ["tea late again #tea2"]),
        ("{US} NEAR/1 tax", ["us, US tax"], ["US told us tax"]),
        ("茶", ["好喝//@店长:新茶上市"], []),
    ],
)
def test_terms(query, yes, no):
    assert [text for text in yes + no if matches(query, text)] == yes


def test_originals_count_and_a_reply_s_parent_does_not():
    assert matches("tea cold", Post("so cold", original=Original("new tea")))
    assert matches("tea", Post("", kind="repost", parent_text="new tea"))
    assert not matches("tea", Post("agreed", kind="reply", parent_text="new tea"))
    assert not matches('"cold tea"', Post("so cold", original=Original("tea is out")))
    assert not matches("cold -tea", Post("so cold", original=Original("new tea")))


def test_authors_and_languages():
    post = Post("hello", author="42", author_name="Shop", lang="fr")
    assert matches("from:42 from:@shop lang:en", post)
    assert not matches("from:sho OR lang:fr", post)


def test_nothing_is_near_across_a_post_and_its_original():
    assert not matches("cold NEAR/9 tea", Post("so cold", original=Original("tea is out")))


POSTS = {
    "plain": Post("ask @shop", likes=10),
    "reply": Post(
        "yes", parent_id="1", kind="reply", parent_author="42", parent_author_name="Shop"
    ),
    "addressed": Post("@Shop hello", parent_id="1", reposts=3),
    "comment": Post("回复@shop:好", kind="reply"),
    "repost": Post("", kind="repost", original=Original("@shop hello")),
    "chain": Post("好//@shop:新茶"),
    "quote": Post("look", kind="quote", replies=1),
}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("to:shop", "reply addressed comment"),
        ("to:42", "reply"),
        ("is:reply", "reply addressed comment"),
        ("is:repost", "repost chain"),
        ("-is:repost -is:reply", "plain quote"),
        ("is:quote min_replies:1", "quote"),
        ("min_likes:10 OR min_reposts:4", "plain"),
    ],
)
def test_addressees_kinds_and_counts(query, expected):
    assert [name for name, post in POSTS.items() if matches(query, post)] == expected.split()


def test_genres_and_emotions_come_from_columns_or_are_not_yet_known():
    queries, posts = ["tea genre:news", "tea -emotion:anger"], [Post("tea")] * 2 + [Post("no")]
    columns = ["en"] * 3, ["news", "personal", "news"], ["anger", None, None]
    assert Matcher(queries).match(posts, *columns) == [(0,), (1,), ()]
    assert Matcher(queries, unknown=("genre", "emotion")).match(posts, ()) == [(0, 1), (0, 1), ()]


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("delta -united", "Delta, not United: @Delta #delta deltas", "delta|@delta|#delta"),
        ("refund*", "Refunded? 退refunds款", "refunded|refunds"),
        ('"late again" OR again', "LATE  again", "late again"),
        ("#tea OR #新品*", "看#新品发布# #teapot #tea", "#新品发布#|#tea"),
        ("小米", "#小米# #小米发布会# @小米公司 小米", "#小米#|小米|@小米公司|小米"),
        ("{US} NEAR/3 tax", "Tax us, US", "tax|us"),
        ("from:shop OR -(tea OR -cake)", "tea cake", "cake"),
        ("*", "tea", ""),
    ],
)
def test_spans(query, text, marked):
    spans = Matcher(["tea", query]).spans(plain(text), 1, text)
    assert "|".join(plain(text)[start:end] for start, end in spans) == marked


def test_one_topic_s_exclusion_leaves_the_others_alone():
    posts = [Post("apple pie"), Post("apple phone"), Post("pear")]
    assert Matcher(["apple -pie", "apple"]).match(posts, ["en"] * 3) == [(1,), (0, 1), ()]
    assert Matcher([]).match(posts, ["en"] * 3) == [(), (), ()]


@pytest.mark.parametrize("phrase", ["on fire", 'the "fix"', "OR", "a, b*", "（召回）", "“起火”"])
def test_any_of_takes_phrases_literally(phrase):
    assert matches(any_of(["smoke", phrase]), f"well {phrase} then")
    assert not matches(any_of(["smoke", phrase]), "well then")


def naive(tree, post, language):
    if isinstance(tree, Not):
        return not naive(tree.part, post, language)
    if isinstance(tree, And | Or):
        combine = all if isinstance(tree, And) else any
        return combine(naive(part, post, language) for part in tree.parts)
    if tree.field == "lang":
        return tree.value == language
    if tree.field == "from":
        return tree.value in (post.author.lower(), post.author_name.lower())
    texts = [post.text, post.original.text if post.original else ""]
    texts = [" ".join(fold(text).split()) for text in texts]
    if tree.field == "hashtag":
        tags = [tag for text in texts for tag in hashtags(text)]
        return any(tag.startswith(tree.value) if tree.prefix else tag == tree.value for tag in tags)
    left = "(?<![a-z])" * tree.value[0].isascii()
    right = "(?![a-z])" * (tree.value[-1].isascii() and not tree.prefix)
    return any(re.search(left + re.escape(tree.value) + right, text) for text in texts)


TERMS = ["a", "ab", "a*", "B", '"a b"', "机", "手機", "机a", "#a", "#a*", "#手机#", "from:u", "*"]
queries = st.recursive(
    st.sampled_from([*TERMS, "lang:zh"]),
    lambda part: (
        st.builds("NOT {}".format, part)
        | st.builds("({} {} {})".format, part, st.sampled_from(["OR", "AND", ""]), part)
    ),
    max_leaves=6,
)
texts = st.text("abＡB手机機 \n#.", max_size=8)
names = st.sampled_from(["", "U", "v"])
posts = st.builds(
    Post, texts, author=names, author_name=names, original=st.none() | st.builds(Original, texts)
)


@settings(max_examples=200)
@given(st.lists(queries, max_size=5), st.lists(st.tuples(posts, st.sampled_from(["en", "zh"]))))
def test_agrees_with_a_naive_evaluator_and_prefilters_lose_nothing(queries, batch):
    found = Matcher(queries).match([post for post, _ in batch], [code for _, code in batch])
    for (post, language), indexes in zip(batch, found, strict=True):
        assert list(indexes) == [
            index for index, query in enumerate(queries) if naive(parse(query), post, language)
        ]
        for query in (queries[index] for index in indexes):
            literals, authors = required_literals(query), required_authors(query)
            assert literals is None or any(word in searchable([post])[0] for word in literals)
            assert authors is None or {fold(post.author), fold(post.author_name)} & set(authors)


def test_prefilters_pick_the_rarer_side():
    assert required_literals("(go OR up) #launch* -spam") == ["#launch"]
    assert required_literals("tea OR from:shop") is None
    assert required_authors("tea from:Shop") == ["shop"]
