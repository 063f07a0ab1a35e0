"""Model-labelled clear cases of each genre, to measure a network on.

They were drawn at random from the streams and read one by one, with no help from the rules in
genres.py. So that each genre has enough, English posts with links were drawn more often, and a
further draw of Chinese posts with no headline in brackets gave only news and promotion. The project
holds only their hashes.
"""

from .corpus import Data
from .genre_texts import rows, stored_genres, text_key

DRAWN_FROM = {
    "en": (
        "streams/x_uk_election.jsonl.xz",
        "streams/x_threads.jsonl.xz",
        "unlabelled/en_tweets.jsonl.xz",
    ),
    "zh": ("streams/weibo_covid.tar.xz", "streams/weibo_reposts.jsonl.xz"),
}


def genre_cases(data: Data, language: str) -> dict[str, dict[str, str]]:
    """The "dev" and "test" halves, each from text to genre."""
    wanted = stored_genres(f"genre_cases_{language}.txt")
    halves: dict[str, dict[str, str]] = {"dev": {}, "test": {}}
    for row in rows(data, DRAWN_FROM[language]):
        if genre := wanted.pop(key := text_key(row.text), None):
            halves["test" if int(key, 16) % 2 else "dev"][row.text] = genre
    return halves
