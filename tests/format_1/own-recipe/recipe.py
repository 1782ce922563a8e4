"""A recipe of your own: grow each question into a conversation, with a second model as the curious user.

rowsmith build examples/multi-turn/recipe.py --source examples/english-questions.txt --endpoint openrouter
"""

from pathlib import Path

from rowsmith import LLM, Layout, Recipe, Rejected, Reply, Role, Row, Settings, Step

HERE = Path(__file__).parent


class ChatSettings(Settings):
    assistant: Role = Role(model="moonshotai/kimi-k2.5")
    asker: Role = Role(model="deepseek/deepseek-v3.2", temperature=1.0)
    turns: int = 3
    persona: str = (
        "You are a patient teacher. Reply to the last user turn of this conversation, and write nothing else."
    )
    asker_prompt: str = "You are the user in this conversation. Write your next question, and nothing else."


def screen(row: Row, settings: ChatSettings) -> Rejected | None:
    return Rejected("too_short") if len(row["question"]) < 10 else None


def is_brief(reply: Reply) -> Rejected | None:
    return Rejected("too_long", f"{len(reply.text)} characters") if len(reply.text) > 2000 else None


async def converse(row: Row, llm: LLM, settings: ChatSettings) -> Row:
    messages = [{"role": "user", "content": row["question"]}]

    def transcript() -> str:
        return "\n\n".join(f"{message['role']}: {message['content']}" for message in messages)

    for turn in range(settings.turns):
        if turn:
            asked = await llm.chat(settings.asker, system=settings.asker_prompt, user=transcript(), check=is_brief)
            messages.append({"role": "user", "content": asked.text})
        said = await llm.chat(settings.assistant, system=settings.persona, user=transcript())
        messages.append({"role": "assistant", "content": said.text})
    return {"messages": messages, "generator": said.model}


def assemble(row: Row, settings: ChatSettings) -> Row:
    return {"rows": [{"messages": row["messages"], "generator": row["generator"]}]}


RECIPE = Recipe(
    name="multi-turn",
    settings=ChatSettings,
    steps=lambda settings: [Step("screen", screen), Step("converse", converse), Step("assemble", assemble)],
    layout=Layout(HERE / "schema.json", HERE / "card.md.jinja", metadata={"task_categories": ["text-generation"]}),
)
