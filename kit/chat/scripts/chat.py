"""On a player: every way to talk but `say`. Each spends the same allowance, so a mute holds for all."""

from lib.kit import button, cards, dim, field, tab

LONGEST = 280
MOST_IGNORED = 100
CHANNELS = {"world": "world", "p": "party", "party": "party", "g": "guild", "guild": "guild"}


def perform_channels(self: Self, player: Entity):
    text, to = field("chat.text", "text", min=1, max=LONGEST), field("common.name", "to", min=1)
    options = [name for name in ["world", "party", "guild"] if hearers(self, name) != []]
    choice = {"choice": "channel", "label": kit_text("chat.channel"), "options": options}
    ignored = [{"row": [name, button("chat.unignore", "unignore", to=name)]} for name in self.ignored]
    tabs = [
        tab("chat.speak", choice, text, button("chat.send", "chat")) if options else None,
        tab("chat.whisper", to, text, button("chat.send", "whisper")),
        tab("chat.ignoring", cards(ignored, "chat.nobody_ignored"), {"row": [to, button("chat.ignore", "ignore")]}),
    ]
    show(self, "channels", title=kit_text("chat.channels"), body=[{"tabs": tabs}, dim("chat.help")])


@hidden
def perform_chat(self: Self, player: Entity, channel: str, text: str):
    to = hearers(self, channel)
    if to == []:
        return "no_such_channel"
    return self.may_chat(text) or tell(to, text, channel=channel, sender=self)


@hidden
def perform_whisper(self: Self, player: Entity, to: str, text: str):
    if refusal := self.may_chat(text):
        return refusal
    who = character(to)
    if who is None or not who.online:
        return "not_online"
    # One who is ignored is not told so.
    if who.id == self.id or call(who.id, "whisper_coming", name=self.player.name):
        tell(who.id, text, channel="whisper", sender=self)
    tell(self, kit_text("chat.whispered", name=who.name, text=text), channel="whisper_to")


@hidden
def perform_ignore(self: Self, player: Entity, to: str):
    who = character(to)
    if who is None or who.id == self.id:
        return "no_such_player"
    if who.name not in self.ignored:
        if len(self.ignored) >= MOST_IGNORED:
            return "too_many_ignored"
        self.ignored.append(who.name)
    tell(self, kit_text("chat.now_ignored", name=who.name), channel="chat")


@hidden
def perform_unignore(self: Self, player: Entity, to: str):
    self.ignored = [name for name in self.ignored if name.lower() != to.strip().lower()]
    tell(self, kit_text("chat.not_ignored", name=to[:50]), channel="chat")


@hidden
def perform_command(self: Self, player: Entity, text: str):
    """The game page sends each line that starts with `/` here."""
    command, rest = first_word(text.lstrip("/"))
    command = command.lower()
    name, words = first_word(rest)
    if command in CHANNELS:
        return perform_chat(self, self, CHANNELS[command], rest)
    if command in ["w", "whisper"]:
        return perform_whisper(self, self, name, words)
    if command in ["r", "reply"]:
        return perform_whisper(self, self, self.last_whisperer, rest)
    if command in ["ignore", "unignore"]:
        return (perform_ignore if command == "ignore" else perform_unignore)(self, self, rest.strip('"'))
    if command in ["mute", "ban"] and self.moderator:
        return sanction(self, command, name, *first_word(words))
    if command != "help":
        return "no_such_command"
    for key in ["chat.help", "chat.moderator_help"] if self.moderator else ["chat.help"]:
        tell(self, kit_text(key), channel="chat")


def on_whisper_coming(self: Self, sender: Entity, name: str):
    if name not in self.ignored:
        self.last_whisperer = name
    return name not in self.ignored


def hearers(self: Self, channel: str) -> list[str] | None:
    """`None` is everyone who is online."""
    if channel == "world" and kit_setting("chat.world_channel"):
        return None
    if channel in ["party", "guild"] and kit_setting(channel) is not None:
        return list(getattr(self, f"{channel}_members"))
    return []


def first_word(text: str) -> tuple[str, str]:
    text = text.strip()
    word, _, rest = text[1:].partition('"') if text.startswith('"') else text.partition(" ")
    return word, rest.strip()


def sanction(self: Self, command: str, name: str, minutes: str, reason: str):
    if not (minutes.isascii() and minutes.isdigit() and len(minutes) <= 7 and 0 < len(reason) <= 200):
        return tell(self, kit_text("chat.moderator_help"), channel="chat") or "bad_request"
    who = character(name)
    if who is None:
        return "no_such_player"
    ms = int(minutes) * 60_000 or None
    if command == "ban":
        ban(who.id, reason, ms=ms)
    else:
        mute(who.id, reason, ms=ms)
    tell(self, kit_text("chat.sanctioned", command=command, name=who.name), channel="chat")
