"""A recipe of your own: grow each question into a conversation, with a second model as the curious user.

rowsmith build examples/multi-turn/recipe.py --source examples/english-questions.txt --endpoint openrouter
"""

from pathlib import Path

from rowsmith import LLM, Layout, Recipe, Rejected, Reply, Role, Row, Settings, Step

HERE = Path(__file__).parent
OTHER_SIDE = {"user": "assistant", "assistant": "user"}


class ChatSettings(Settings):
    assistant: Role = Role(model="moonshotai/kimi-k2.6")
    asker: Role = Role(model="deepseek/deepseek-v3.2", temperature=1.0)
    turns: int = 3
    persona: str = "You are a patient teacher."
    asker_prompt: str = "You are a curious student. Ask your teacher one follow-up question, and write nothing else."


def screen(row: Row, settings: ChatSettings) -> Rejected | None:
    return Rejected("too_short") if len(row["question"]) < 10 else None


def is_brief(reply: Reply) -> Rejected | None:
    return Rejected("too_long", f"{len(reply.text)} characters") if len(reply.text) > 2000 else None


async def converse(row: Row, llm: LLM, settings: ChatSettings) -> Row:
    messages = [{"role": "user", "content": row["question"]}]
    for turn in range(settings.turns):
        if turn:  # the asker sees the conversation from the other side
            heard = [message | {"role": OTHER_SIDE[message["role"]]} for message in messages]
            opening = {"role": "user", "content": "What would you like to know?"}
            asked = await llm.chat(
                settings.asker, system=settings.asker_prompt, messages=[opening, *heard], check=is_brief
            )
            messages.append({"role": "user", "content": asked.text})
        said = await llm.chat(settings.assistant, system=settings.persona, messages=messages)
        messages.append({"role": "assistant", "content": said.text})
    return {"messages": [{"role": "system", "content": settings.persona}, *messages], "generator": said.model}


RECIPE = Recipe(
    name="multi-turn",
    settings=ChatSettings,
    steps=lambda settings: [Step("screen", screen), Step("converse", converse)],
    layout=Layout(HERE / "schema.json", HERE / "card.md.jinja", metadata={"task_categories": ["text-generation"]}),
)
