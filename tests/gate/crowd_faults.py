"""Faults planted in the sample apps. Every one passes all of its app's examples."""

from typing import NamedTuple

from tests.apps import files_of

SOUND = ["bookings", "chat", "chatroom", "game", "orders", "poll", "tasks", "todo", "wall"]


class Planted(NamedTuple):
    app: str
    file: str
    """Part of its path."""
    old: str
    new: str
    said: str
    """What the message must say."""
    steps: int
    """The most sentences that it may take to show."""

    def files(self):
        files = files_of(self.app)
        [path] = [path for path, text in files.items() if self.file in path and self.old in text]
        return files | {path: files[path].replace(self.old, self.new, 1)}


PLANTED = {
    "a plain object as an index": Planted(
        "tasks",
        "Screen",
        "const view =",
        "const same = {}; for (const task of feeds.tasks) (same[task.title] ??= []).push(task); const view =",
        "TasksScreenBee crashes",
        2,
    ),
    "an initial from a title with no letters": Planted(
        "tasks",
        "Screen",
        "${task.title}",
        "${task.title} <abbr>${task.title.match(/[a-z]/i)[0]}</abbr>",
        "TasksScreenBee crashes",
        2,
    ),
    "an icon for a button": Planted(
        "tasks",
        "Screen",
        "Remove</button>",
        'Remove</button><button class="bin" onClick=${send("RemoveTaskHoney", { id: task.id })}><svg /></button>',
        '<button class="bin">',
        2,
    ),
    "a double click that sends the whole record": Planted(
        "tasks",
        "Screen",
        "<li key=${task.id}>",
        '<li key=${task.id} onDblClick=${send("RemoveTaskHoney", task)}>',
        "double-clicks",
        3,
    ),
    "a key that sets an unknown field": Planted(
        "todo",
        "Screen",
        '<input name="text"',
        '<input onKey=${{ Escape: set({ draft: "" }) }} name="text"',
        "presses the “Escape” key in “New task”",
        1,
    ),
    "a Bee that decodes what was typed": Planted(
        "wall",
        "CleanMessageBee/bee.js",
        "text.trim()",
        "decodeURIComponent(text).trim()",
        "(CleanMessageBee) crashes",
        2,
    ),
    "a placeholder for a label, shown only to the owner": Planted(
        "wall",
        "Screen",
        "async execute({ payload: { feeds } }) {\n    const { html, send } = this;\n    const view = html`<main>",
        "async execute({ payload: { feeds, user } }) {\n    const { html, send } = this;\n    const view = html`<main>"
        '${user.role === "owner" && html`<input name="find" placeholder="Search" />`}',
        "Owner opens the page",
        1,
    ),
    "a Bee whose result outgrows its type": Planted(
        "chatroom",
        "CleanJoinBee/bee.js",
        "name: name.trim()",
        r"name: name.trim().replace(/[<>&\x22']/g, (mark) => `&#x${mark.charCodeAt(0).toString(16)};`)",
        "does not fit CleanJoinHoney",
        3,
    ),
    "a bar as long as a number": Planted(
        "bookings",
        "Screen",
        "seats ${room.seats}</li>",
        'seats ${room.seats} <span>${"▪".repeat(room.seats)}</span></li>',
        "BookingsScreenBee crashes",
        3,
    ),
    "a blur that forgets the id": Planted(
        "bookings",
        "Screen",
        '<input name="guest" />',
        '<input name="guest" onBlur=${send("InviteHoney")} />',
        "“id” is missing",
        5,
    ),
    "a choice that the type lacks": Planted(
        "bookings",
        "Screen",
        "Rows</label>",
        'Rows</label><label><input type="radio" name="layout" value="circle" /> Circle</label>',
        "“layout” must be one of",
        4,
    ),
    "a clickable row": Planted(
        "orders",
        "Screen",
        "<li key=${thing.id}>",
        '<li key=${thing.id} onClick=${send("OrderHoney", { text: thing.id })}>',
        "<li>",
        1,
    ),
    "a template for a field that may be left blank": Planted(
        "bookings", "AddRoomHoney", '"id",\n      "seats"', '"id"', "${input.seats} has no value", 2
    ),
    "a message that cannot hold its writer's name": Planted(
        "chatroom", "honey/MessageHoney", '"name": {', '"name": { "maxLength": 20,', "does not fit MessageHoney", 5
    ),
    "a field that an expired check lacks": Planted(
        "chatroom",
        "Screen",
        "<h2>${room}</h2>",
        '<h2>${room}</h2>${check?.state === "expired" && messages.length > 0 && check.missing.join(", ")}',
        "Time passes",
        7,
    ),
    "a winner of a poll with no votes": Planted(
        "poll",
        "Screen",
        "<p>Closed</p>",
        "<p>Closed</p>"
        '<p>${user.role === "member" && feeds.tally.reduce((a, b) => (b.count > a.count ? b : a)).answer}</p>',
        "PollScreenBee crashes",
        4,
    ),
}
