import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.errors import MoodvaneError
from moodvane.core.query import MAX_LENGTH, MAX_NESTING, And, Not, Or, QueryError, Term, parse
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
        ("a is:retweet", 2, "only fields"),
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


def test_the_caret_allows_for_wide_characters_and_escapes_stay_out():
    with pytest.raises(QueryError) as caught:
        parse("手机\x1b (a")
    assert str(caught.value).splitlines()[1:] == ["  手机  (a", "        ^"]


@given(st.lists(st.sampled_from([*'ab中 ()"#*-:,', "OR", "NOT", "from:", "lang:"])).map("".join))
def test_any_text_parses_or_gets_an_error_inside_it(query):
    try:
        assert isinstance(parse(query), Term | Not | And | Or)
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
