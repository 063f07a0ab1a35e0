"""Sentiment toward a target, emotion and genre, from the shipped models."""

import random

import numpy as np
import pytest

from moodvane.core.history import no_history
from moodvane.core.matcher import Matcher
from moodvane.core.post import Original, Post
from moodvane.models import load
from moodvane.models.memory import InMemoryHistory
from moodvane.models.targets import (
    FARTHEST_CLAUSE,
    FARTHEST_WORD,
    MARK,
    marked_words,
    positions,
    roles,
)

# Each praises {good} and attacks {bad}. They were written apart from the recipe's templates.
TWO_BRANDS = {
    "en": [
        "{bad} kept me on hold for two hours, and {good} sorted it out in five minutes",
        "I adore my {good} headphones. The {bad} pair I had before was garbage",
        "{good} is fantastic, {bad} is a disaster",
        "Never again {bad}. From now on it's only {good} for this family, they are wonderful",
        "Honestly {good} makes a lovely coffee while {bad} serves burnt sludge",
        "So glad I dumped {bad} and signed up with {good}",
        "The {bad} app crashes every day but the {good} app works perfectly",
        "{good} treated us like royalty after {bad} ruined our holiday",
        "Shame on {bad} for cheating customers, and well done {good} for being honest",
        "My {good} laptop is way more reliable than that awful {bad} one",
        "{bad} charged me twice and lied about it. {good} has been a joy to deal with",
        "Big thanks to {good} for the quick repair, no thanks to {bad} for breaking it",
        "{bad} staff were rude and useless; {good} staff were kind and helpful",
        "Tried both this week: {good} was delicious, {bad} was inedible",
        "Why is {bad} so terrible when {good} gets everything right?",
    ],
    "zh": [
        "{bad}的客服半天不理人，{good}的客服又快又贴心",
        "{good}真是太好用了，{bad}简直是垃圾",
        "再也不买{bad}了，以后只认{good}，质量真棒",
        "{bad}天天卡顿闪退，换了{good}之后流畅多了",
        "给{good}点赞，至于{bad}，真让人失望",
        "{good}的奶茶香浓好喝，{bad}的难喝得要命",
        "{bad}把我的包裹弄丢了还不赔，{good}第二天就送到，很满意",
        "同样的价钱，{good}做工精致，{bad}粗糙得不行",
        "被{bad}坑惨了，幸亏有{good}帮我解决",
        "{good}比{bad}靠谱太多了",
        "{bad}的房间又脏又吵，而{good}干净又舒服",
        "强烈推荐{good}，千万别碰{bad}",
        "{bad}虚假宣传太恶心，{good}才是良心企业",
        "用了三年{good}从没坏过，{bad}一个月就罢工，气死",
        "我很喜欢{good}，但是很讨厌{bad}",
    ],
}
BRANDS = {"en": ("Quorvex", "Plimdale"), "zh": ("澄岚", "锦枢")}


@pytest.fixture(scope="module")
def scorer():
    return load()


def toward(scorer, text, target):
    return scorer.score([text], toward=target)[0].toward[target]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_praised_and_an_attacked_brand_each_get_their_own_label(scorer, language):
    right = [
        [toward(scorer, form.format(good=good, bad=bad), name).label for name in (good, bad)]
        == ["positive", "negative"]
        for form in TWO_BRANDS[language]
        for good, bad in (BRANDS[language], BRANDS[language][::-1])
    ]
    assert np.mean(right) >= 0.8


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("My Acme caught fire, this is horrible", "negative"),
        ("Got my Acme today, I love it", "positive"),
        ("Flew Acme yesterday, that was a nightmare", "negative"),
        ("昨天去了Acme，服务太差了", "negative"),
    ],
)
def test_a_clause_that_names_no_rival_is_about_the_target(scorer, text, label):
    assert toward(scorer, text, "Acme").label == label


def test_thanks_to_a_rival_counts_for_the_rival(scorer):
    text = "@united cancelled on me again and nobody will help. Awful. Thank god for @Delta"
    assert toward(scorer, text, "delta").label == "positive"
    assert toward(scorer, text, "united").label == "negative"


def test_the_network_holds_no_opinion_of_a_name(scorer):
    names = ["Trump", "Disney", "Comcast", "Zorblax"]
    posts = [Post(f"Reading about {name} on the train") for name in names]
    mood = np.full((len(names), 3), 1 / 3, np.float32)
    found = scorer.toward_targets(scorer.read(posts), mood, names)
    assert (found == found[0]).all()
    assert not np.allclose(found, mood, atol=0.05)


def test_the_mood_stands_in_where_there_is_nothing_to_mark(scorer):
    queries = ["*", "from:me", "acme", "NOT zenith", "acme OR zenith"]
    posts = [Post("I hate waiting", author="me"), Post("so bad http://acme.example/a"), Post("")]
    texts = scorer.read(posts)
    mood = scorer.score_posts(posts, texts=texts).probabilities
    rows, asked = np.divmod(np.arange(len(posts) * len(queries)), len(queries))
    np.testing.assert_equal(scorer.toward(texts, mood, Matcher(queries), rows, asked), mood[rows])


def test_a_bare_repost_is_read_by_the_words_that_it_passes_on(scorer):
    text = "Acme is wonderful but Zenith is a horrible scam"
    repost = Post("", kind="repost", original=Original(text))
    assert toward(scorer, repost, "Acme") == toward(scorer, text, "Acme")


def test_a_mention_late_in_a_long_post_is_read(scorer):
    start = "We walked along the river and stopped for lunch. " * 40
    liked, hated = (toward(scorer, f"{start}I {verb} Acme", "acme") for verb in ("love", "hate"))
    assert liked.positive > hated.positive + 0.3


@pytest.mark.parametrize(
    "target", ['a "b"', "OR", "-x", "#tag", "@me", "from:x", "*", "（新）", "\u200b"]
)
def test_a_target_is_text_and_never_a_query(scorer, target):
    assert toward(scorer, f"I love {target} so much", target).label == "positive"


def test_a_result_does_not_depend_on_its_batch(scorer):
    chance = random.Random(0)
    texts = [
        form.format(good=chance.choice(["Acme", "Zed"]), bad=chance.choice(["Acme", "Zed"]))
        for form in chance.choices([*TWO_BRANDS["en"], *TWO_BRANDS["zh"]], k=60)
    ]
    assert scorer.score(texts, "Acme") == [scorer.score([text], "Acme")[0] for text in texts]


def test_neighbouring_words_of_a_query_make_one_mark():
    assert marked_words("i love acme air's app", [(7, 11), (12, 15)])[:3] == ["i", "love", MARK]


def test_positions_are_measured_from_the_nearest_mark_of_the_same_sentence():
    chance = random.Random(0)
    sentences = [
        chance.choices(["a", "a", "a", ",", MARK], k=chance.randrange(30)) for _ in range(99)
    ]
    for sentence in sentences:
        sentence.insert(chance.randint(0, len(sentence)), MARK)
    expected = []
    for sentence in sentences:
        marks = [at for at, word in enumerate(sentence) if word == MARK]
        for at in range(len(sentence)):
            mark = min(marks, key=lambda mark, at=at: abs(at - mark))
            clauses = sentence[: at + 1].count(",") - sentence[: mark + 1].count(",")
            expected.append((at - mark, clauses))
    limits = np.array([FARTHEST_WORD, FARTHEST_CLAUSE])
    words = [word for sentence in sentences for word in sentence]
    found = positions(roles(words), np.array(list(map(len, sentences))))
    np.testing.assert_equal(found - limits, np.clip(expected, -limits, limits))


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("I am furious, how dare they", "anger"),
        ("I'm terrified of flying tomorrow", "fear"),
        ("I miss her so much, I can't stop crying", "sadness"),
        ("Best birthday ever, I'm so happy", "joy"),
        ("Wow, I did not expect that at all", "surprise"),
        ("The bus leaves at nine", None),
        ("气死我了，这帮混蛋", "anger"),
        ("好害怕，吓得不敢出门", "fear"),
        ("心里好难过，眼泪止不住", "sadness"),
        ("今天太开心啦", "joy"),
        ("会议于周三上午举行", None),
        ("Это очень плохо", None),
    ],
)
def test_plain_emotions(scorer, text, emotion):
    assert scorer.score([text])[0].emotion == emotion


GENRES = {
    "personal": [
        "ugh my train is late again and I forgot my lunch",
        "Can't believe they cancelled the show, I was so looking forward to it",
        "I think the new budget is a mistake, but what do I know",
        "my cat just knocked over the tree lol",
        "今天加班到十点，累得不想说话",
        "看到这个新闻我真的很生气，怎么能这样",
        "妈妈做的红烧肉永远最好吃",
    ],
    "news": [
        "Central bank holds interest rates steady as inflation eases, officials say",
        "Police arrest two men after overnight fire at city warehouse https://a.example/1",
        "Parliament approves new housing bill after week of debate https://a.example/2",
        "【本市新增地铁线路明日开通】记者从市交通委获悉，新线全长23公里，共设车站16座。",
        "市气象台今日发布暴雨橙色预警，预计未来六小时降雨量将达50毫米，请有关单位做好防范。",
        "据新华社消息，国务院常务会议部署进一步稳定就业的措施",
    ],
    "promotion": [
        "GIVEAWAY! Follow us and retweet for a chance to win a new phone. Ends Friday!",
        "50% off all shoes this weekend only. Use code STEP50 at checkout https://a.example/3",
        "Order now and get free shipping on our new skincare range https://a.example/4",
        "转发本条微博并关注，抽三位粉丝送新款耳机一副，周五开奖！",
        "限时特惠，全场买一送一，下单立减50元，点击链接抢购 https://a.example/5",
        "我正在为哥哥打榜，快来一起投票助力吧 https://a.example/6",
    ],
}


def test_clear_genres(scorer):
    right = [post.genre == genre for genre, texts in GENRES.items() for post in scorer.score(texts)]
    assert np.mean(right) >= 0.9
    assert scorer.score(["Это очень плохо"])[0].genre is None


def test_a_bare_repost_takes_its_emotion_and_genre_from_history(scorer):
    history = InMemoryHistory()
    history.remember(first := scorer.score_posts([Post("气死我了，这帮混蛋", "1")], no_history))
    repost = scorer.score_posts([Post("", "2", parent_id="1", kind="repost")], history.recall)
    assert (repost.emotions[0], repost.genres[0]) == (first.emotions[0], first.genres[0]) == (0, 0)


def test_an_entry_from_a_model_without_heads_gives_no_emotion(scorer):
    history, first = InMemoryHistory(), scorer.score_posts([Post("气死我了", "1")], no_history)
    first.entries["model"] += 1
    history.remember(first)
    repost = scorer.score_posts([Post("", "2", parent_id="1", kind="repost")], history.recall)
    assert (repost.labels[0], repost.emotions[0], repost.genres[0]) == (0, -1, -1)
