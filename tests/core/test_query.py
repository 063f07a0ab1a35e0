import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.errors import MoodvaneError
from moodvane.core.query import MAX_LENGTH, MAX_NESTING, QueryError, parse, parse_stored
from moodvane.core.query_tree import And, Near, Not, Or, Term
from moodvane.core.settings.topics import Topic
from moodvane.core.topics import check_topics, topic_from_option

A, B, C = (Term("text", word) for word in "abc")


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("a OR b c", Or((A, And((B, C))))),
        ("a or b and c", Or((A, And((B, C))))),
        ("(a OR b) AND c", And((Or((A, B)), C))),
        ("（ａ OR b）－c", And((Or((A, B)), Not(C)))),
        ("NOT a b", And((Not(A), B))),
        ("a -(b OR c)", And((A, Not(Or((B, C)))))),
        ("“Late  Again”", Term("text", "late again")),
        ('"say ""OR"" twice"*', Term("text", 'say "or" twice', prefix=True)),
        ("wi-fi", Term("text", "wi-fi")),
        ("AT&T", Term("text", "at&t")),
        ("1,000", Term("text", "1,000")),
        ("https://a.example/b", Term("text", "https://a.example/b")),
        ("#One #two", And((Term("hashtag", "one"), Term("hashtag", "two")))),
        ("#one OR c#", Or((Term("hashtag", "one"), Term("text", "c#")))),
        ("(#螈點 发布会#)", Term("hashtag", "螈点 发布会")),
        ("FROM:@Shop", Term("from", "shop")),
        ('from:"Corner Shop"', Term("from", "corner shop")),
        ("lang:ZH", Term("lang", "zh")),
        ("a near/5 (b OR c)", Near((A,), (B, C), 5)),
        ("a NEAR/1 b NEAR/2 c", And((Near((A,), (B,), 1), Near((B,), (C,), 2)))),
        ("c -a NEAR/0 b", And((C, Not(Near((A,), (B,), 0))))),
        ("{The  Who}", Term("text", "the who", cased="The Who")),
        ('case:"US"*', Term("text", "us", prefix=True, cased="US")),
        ("to:@Shop is:retweet", And((Term("to", "shop"), Term("is", "repost")))),
        ("genre:News emotion:joy", And((Term("genre", "news"), Term("emotion", "joy")))),
        ("min_faves:10 min_reposts:2", And((Term("likes", "10"), Term("reposts", "2")))),
        ('"NEAR" near', And((Term("text", "near"),) * 2)),
    ],
)
def test_parses(query, tree):
    assert parse(query) == tree


@pytest.mark.parametrize(
    ("query", "position", "problem"),
    [
        ("", 0, "expected a word"),
        ("a OR", 4, "expected a word"),
        ("a AND OR b", 6, "expected a word"),
        ("a (b OR c", 2, "never closed"),
        ("a) b", 1, "closes nothing"),
        ("a ()", 3, "expected a word"),
        ('a "b c', 2, "quote is never closed"),
        ('a " "', 2, "expected a word"),
        ("a - b", 2, "right before"),
        ("app not working", 4, "write NOT"),
        ("tea, coffee", 3, "join words with OR"),
        ("茶、咖啡", 1, "join words with OR"),
        ("tea|coffee", 3, "join words with OR"),
        ("tea && coffee", 4, "join words with OR"),
        ("a *book", 2, "only end a word"),
        ("#mac*book", 4, "only end a word"),
        ("#tea,#coffee", 4, "join words with OR"),
        ("a has:links", 2, "only fields"),
        ("a is:verified", 5, "one of repost, reply, quote"),
        ("emotion:happy", 8, "one of anger"),
        ("min_likes:many", 10, "whole number"),
        ("a NEAR/5", 8, "expected a word"),
        ("NEAR/5 a", 0, "expected a word"),
        ("a NEAR/5 -b", 9, "expected a word"),
        ("a NEAR/5 (b c)", 9, "NEAR joins words"),
        ("from:a NEAR/5 b", 0, "NEAR joins words"),
        ("a NEAR/5000 b", 2, "1,000 words at most"),
        ("from: shop", 0, "an author"),
        ("lang:english", 5, "language code"),
        ("a #", 2, "a hashtag"),
        ("a\udcff", 1, "not valid Unicode"),
        pytest.param("(" * 5000, MAX_NESTING + 1, "nested", id="brackets"),
        pytest.param("-" * 5000 + "a", MAX_NESTING + 1, "nested", id="minuses"),
        pytest.param("a " * MAX_LENGTH, MAX_LENGTH, "at most", id="length"),
    ],
)
def test_errors_point_at_the_place(query, position, problem):
    with pytest.raises(QueryError, match=problem) as caught:
        parse(query)
    assert caught.value.position == position


FALSE_OPERATORS = "NEAR NEAR/ NEAR/5f ONEAR/3 W/5 AROUND(3) XOR ~5 +tea !tea wom?n tea~ tea~2 tea^2"


@pytest.mark.parametrize("token", [*FALSE_OPERATORS.split(), "likes>9", "max_id:5", "{US"])
def test_a_false_operator_is_an_error_unless_it_is_quoted_or_was_stored(token):
    query = f"a {token} b"
    with pytest.raises(QueryError, match="in quotes"):
        parse(query)
    assert parse(f'"{token}"') == Term("text", token.lower())
    assert parse_stored(query).parts[1] == Term("text", token.lower().removesuffix("(3)"))
    check_topics([Topic("old", query)], stored=[query])


@pytest.mark.parametrize("word", ["+1", "c++", "10~20", "哈哈~", "why?", "^_^", "w/", "[怒]", "<3"])
def test_signs_that_people_write_are_words(word):
    assert parse(word) == Term("text", word)


def test_the_caret_allows_for_wide_characters_and_escapes_stay_out():
    with pytest.raises(QueryError) as caught:
        parse("手机\x1b (a")
    assert str(caught.value).splitlines()[1:] == ["  手机  (a", "        ^"]


PIECES = [*'ab中 ()"#*-:,{}\u200b', "OR", "NOT", " NEAR/2 ", "from:", "lang:", "case:", "is:"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_parses_or_gets_an_error_inside_it(query):
    try:
        assert isinstance(parse(query), Term | Near | Not | And | Or)
    except QueryError as error:
        assert 0 <= error.position <= len(query)


def test_topic_option():
    assert topic_from_option("sums = 1+1=2 OR two") == Topic("sums", "1+1=2 OR two")
    assert topic_from_option("#tea") == Topic("#tea", "#tea")
    with pytest.raises(MoodvaneError, match="topic 'tea': expected a word"):
        topic_from_option("tea=")


@pytest.mark.parametrize(
    ("topics", "problem"),
    [
        ([Topic("a", "x"), Topic("a", "y")], "another topic"),
        ([Topic(" ", "x")], "needs a name"),
        ([Topic("*", "x")], "all posts"),
        ([Topic("a\nb", "x")], "one line"),
        ([Topic("a", "x", alert_negative_share=40)], "0.4 means 40%"),
        ([Topic("a", "x", alert_negative_share=float("nan"))], "alert_negative_share"),
        ([Topic("a", "x", alert_posts_per_hour=0)], "1 or more"),
        ([Topic("a", "x", alert_words=("fire", " "))], "alert_words"),
    ],
)
def test_bad_topics(topics, problem):
    with pytest.raises(MoodvaneError, match=problem):
        check_topics(topics)
