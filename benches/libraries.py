"""Writes the libraries that the benchmarks serve: the same prompt of about 1 KB, in each format."""

import json
import textwrap
from collections.abc import Callable
from pathlib import Path

ARGUMENTS = {"title": "The article title", "tone": "Tone of voice", "audience": "Who will read it"}
RULES = ["Be brief", "Be exact", "Cite sources", "Avoid jargon", "End with an action"]
# Every right answer has this in it.
MARK = b"5. End with an action"

PROSE = """\
You are the house editor for desk <number>.
Write a <tone> article titled "<title>".

Follow the house style closely. Use H2 subheadings, keep each paragraph under five sentences, and open with a
one-paragraph summary that a hurried reader could stop at. Prefer concrete nouns and active verbs to abstractions.
Check every figure against its source and say where it came from. Do not invent quotations, names or dates.
<audience> Rules:
<rules>Close with a bulleted list of key takeaways and one clear call to action. Return only the article, in
Markdown, with no preamble, no apology and no notes to the editor. If the brief is ambiguous, pick the most useful
reading and say which one you picked in a single sentence at the very end of the piece.
"""
# These mean the same in Jinja and in Twig.
TEMPLATE_PARTS = {
    "title": "{{ args.title }}",
    "tone": '{{ args.tone | default("professional") }}',
    "audience": "{% if args.audience %}The audience is {{ args.audience }}."
    "{% else %}Assume a general audience.{% endif %}",
    "rules": "{% for rule in " + json.dumps(RULES) + " %}{{ loop.index }}. {{ rule }}\n{% endfor %}",
}


def body(number: int, parts: dict[str, str]) -> str:
    text = PROSE.replace("<number>", str(number))
    for name, part in parts.items():
        text = text.replace(f"<{name}>", part)
    return text


def flat_body(number: int, placeholder: str) -> str:
    """For the formats with no logic. `placeholder` has NAME where an argument's name goes."""
    rules = "".join(f"{index}. {rule}\n" for index, rule in enumerate(RULES, 1))
    return body(number, {name: placeholder.replace("NAME", name) for name in ARGUMENTS} | {"rules": rules})


def description(number: int) -> str:
    return f"description: Draft an article in the house style of desk {number}.\n"


def argument_list(name_key: str) -> str:
    return "arguments:\n" + "".join(
        f"  - {name_key}: {name}\n    description: {about}\n    required: {json.dumps(name == 'title')}\n"
        for name, about in ARGUMENTS.items()
    )


def native(number: int, syntax: str = "") -> tuple[str, str]:
    head = f"name: p{number:04}\n{description(number)}access: public\n{syntax}{argument_list('name')}"
    return f"p{number:04}.yaml", f"{head}body: |\n" + textwrap.indent(body(number, TEMPLATE_PARTS), "  ")


def twig(number: int) -> tuple[str, str]:
    return native(number, "syntax: twig\n")


def markdown(number: int) -> tuple[str, str]:
    return f"p{number:04}.prompt.md", f"---\n{description(number)}---\n" + flat_body(number, "${input:NAME}")


def drupal(number: int) -> tuple[str, str]:
    head = f"id: p{number:04}\nlabel: Desk {number}\n{description(number)}status: true\n{argument_list('machine_name')}"
    message = "messages:\n  - role: user\n    content:\n      - type: text\n        text: |\n"
    text = textwrap.indent(flat_body(number, "{{ NAME }}"), " " * 10)
    return f"mcp_server.mcp_prompt_config.p{number:04}.yml", head + message + text


def write(folder: Path, count: int, kind: Callable[[int], tuple[str, str]] = native) -> Path:
    folder.mkdir(parents=True)
    for name, text in map(kind, range(count)):
        (folder / name).write_text(text)
    return folder


def write_collection(folder: Path, count: int) -> Path:
    """A collection, with the prompts `one`, which reads one object, `scan`, which reads all, and `pick`."""
    posts = folder / "_content/posts"
    posts.mkdir(parents=True)
    (posts / "_collection.yaml").write_text("access: public\n")
    for number in range(count):
        post = {"title": f"Post {number}", "category": f"c{number % 20}", "summary": "Some words about the post."}
        (posts / f"o{number:06}.json").write_text(json.dumps(post))
    choices = "choices_from: {collection: posts, field: id}"
    for name, text in {
        "one": "body: \"{{ cms.object('posts', 'o000777').title }}\"",
        "scan": "body: \"{% for p in cms.collection('posts') if p.category == 'c7' %}{{ p.id }} {% endfor %}\"",
        "pick": f"arguments: [{{name: post, {choices}}}]\nbody: '{{{{ args.post }}}}'",
    }.items():
        (folder / f"{name}.yaml").write_text(f"access: public\n{text}\n")
    return folder


def write_skills(folder: Path, count: int, files: int, size: int) -> Path:
    """Each skill has `files` other files in two folders. They are sparse, so they take no disk space."""
    for number in range(count):
        (skill := folder / f"skill-{number}").mkdir(parents=True)
        front_matter = f"name: {skill.name}\ndescription: Edit for desk {number}."
        (skill / "SKILL.md").write_text(f"---\n{front_matter}\n---\n{flat_body(number, '$ARGUMENTS')}")
        for index in range(files):
            path = skill / (f"references/Part-{index}.md" if index % 2 else f"scripts/step_{index}.py")
            path.parent.mkdir(exist_ok=True)
            with path.open("wb") as file:
                file.truncate(size)
    return folder
