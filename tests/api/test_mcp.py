import json

import pytest
from made_up import dump

from moodvane.analysis.questions import QUESTIONS


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_assistant_finds_out_what_happened_and_changes_nothing(assistant, fire, mode):
    async def talk(client):
        async def ask(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content
            return result.structured_content

        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {*QUESTIONS, "score"}
        assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
        for name in QUESTIONS.keys() - {"post", "incident"}:
            await ask(name)

        worst = (await ask("summary"))["rows"][1]["topic"]
        (incident,) = (await ask("incidents", topic=worst, state="open"))["rows"]
        assert "battery" in (await ask("incident", id=incident["id"]))["evidence"]["terms"]
        copied = (await ask("report", topic=worst, start=incident["since"]))["copies"][0]
        assert "burned my desk" in (await ask("post", key=copied["post"]["key"]))["post"]["text"]
        assert (await ask("score", texts=["I love it"]))["rows"][0]["label"] == "positive"

        first = await ask("posts", author="ben", limit=15)
        rest = await ask("posts", author="ben", cursor=first["next_cursor"])
        assert len({row["id"] for row in first["rows"] + rest["rows"]}) == 20
        assert "next_cursor" not in rest

    before = dump(fire)
    assistant(talk, mode=mode)
    assert dump(fire) == before


def test_a_mistake_is_explained_to_the_assistant(assistant):
    async def talk(client):
        for tool, arguments, said in [
            ("series", {"topic": "Acne"}, "choose from: Bolt, Acme"),
            ("posts", {"limit": 5000}, "1,000 rows at most"),
            ("posts", {"start": {"a": 1}}, "`start`"),
            ("score", {}, "`texts` is required"),
            ("save_topic", {"name": "a", "query": "a"}, "no tool"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert said in result.content[0].text

    assistant(talk)
