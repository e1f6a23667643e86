"""Tidies typed text into plain lower-case words, with the world's ids set aside so that nothing alters them."""

import re
from collections.abc import Iterable, Iterator

from graph_service.language.parsing import page_words
from graph_service.language.parsing.lexicon import ID_MARK, KNOWN_WORDS, NUMBERS, ORDINALS
from graph_service.language.surroundings import Surroundings
from graph_service.language.units import SPELLINGS
from graph_service.scene.vocabulary import term_of

_CHUNK = re.compile(r"\S+")
_AROUND_AN_ID = "\"'`\u2018\u2019\u201c\u201d()[],.;:?!#"
_LONGEST_ID_WORDS = 4
_WORD = re.compile(rf"{ID_MARK}\d+|\d{{1,12}}(?:\.\d+)?|[^\W\d_]+|[,.]|[^\w\s'\"`\u201c\u201d*_/#-]")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[\u2018\u2019]", "'"),
        (r"\(e?s\)", ""),
        (r"(^|[.,] )out of\b", r"\1of"),
        (r"\bcan'?t\b|\bcannot\b", "can not"),
        (r"\b(is|are|was|were|does|do|did|has|have|had)n'?t\b", r"\1 not"),
        (r"\b(it|that|what|who|where|there|here|one|far|close)'s\b|\b(that|what|who|where|there)s\b", r"\1\2 is"),
        (r"\bits (?=the|a|on|in|next|not|to|closest)\b", "it is "),
        (r"'re\b", " are"),
        (r"\bi'?m\b", "i am"),
        (r"'s\b|'ll\b|'ve\b|'d\b", ""),
        (r"\bno ?(?:one|body)\b", "not anyone"),
        (r"\bnothing\b", "not anything"),
        (r"\bw/o\b", "without"),
        (r"\bdist\b", "distance"),
        (r"\b(than|least|most|exactly) one\b(?! of| on)", r"\1 1"),
        (r"\bkm ?/ ?hr?\b|\bkilomet(?:er|re)s (?:per|an) hour\b", "kph"),
        (r"\bm ?/ ?s\b|\bmet(?:er|re)s (?:per|a) second\b", "mps"),
        (r"\bmiles (?:per|an) hour\b", "mph"),
        (r"(?<![\w,.])0,(?=\d)", "0."),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d),(?=\d{1,2}\b)", "."),
        (r"(?<![\w.])\.(?=\d)", "0."),
        (r"(?<!\S)-(?=\d)", "minus "),
        (
            r"(?<![\d.])(\d{1,6}) ?(?:ft|feet|foot) (\d\d?) ?(?:inch(?:es)?\b|in\b(?= of| from))",
            lambda found: f"{12 * int(found[1]) + int(found[2])} inches",
        ),
        (r"(?<![\d.])(\d[\d.]* ?[a-z]+) or (?:more|further|farther)(?= from| away)", r"at least \1"),
        (r"(?<![\d.])(\d[\d.]* ?[a-z]+) or (?:less|closer)(?= from| away)", r"at most \1"),
        (r"(?<=\d) ?in\b(?= of| from)", " inches"),
        (r"\b(\d{1,2})(?:st|nd|rd|th)\b(?! of \w+ \d| [a-z]+ \d{4})", lambda found: _ordinal_word(found[1])),
        (r"&", " and "),
        (r"<=", " at most "),
        (r">=", " at least "),
        (r"<", " less than "),
        (r">", " more than "),
    )
]
_UNIT = "|".join([*SPELLINGS, "second", "day", "days", "week", "weeks"])
_NUMBER_WORD = re.compile(rf"\b(?:({'|'.join(list(NUMBERS)[20:])})[ -])?({'|'.join(NUMBERS)})\b( (?:{_UNIT})\b)?")
_FRACTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(\d+|one) and a half\b", lambda found: f"{found[1].replace('one', '1')}.5"),
        (rf"\b(?:half an?|a half) (?=(?:{_UNIT})\b)", "0.5 "),
        (r"\b(\d+|a|one) hundred\b", lambda found: f"{found[1] if found[1].isdigit() else 1}00"),
        (
            rf"\bbetween ([\d.]+) and ([\d.]+) ?({_UNIT})\b(?: away)? (?:from|of) ({ID_MARK}\d+|the \w+)(?= ?[?.]?$)",
            r"at least \1 \3 from \4 and at most \2 \3 from \4",
        ),
        (r"\ban? (?=(?:met(?:er|re)|foot|yard|inch|minute|hour|day|week|tonne)\b)", "1 "),
    )
]


def set_ids_aside(text: str, surroundings: Surroundings) -> tuple[str, list[str]]:
    """The text with each id replaced by a mark and its place in the list. "Exit 1" finds `exit-1`."""
    text = text.replace(ID_MARK, " ")
    if surroundings.catalogue.is_a_page:
        return page_words.set_aside(text, surroundings.catalogue)
    mentions = list(_possible_ids(text, surroundings))
    known = _existing({spelling for _, _, spellings in mentions for spelling in spellings}, surroundings)
    ids: list[str] = []
    parts, done = [], 0
    for start, end, spellings in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if start >= done and (found := next((known[each] for each in spellings if each in known), None)):
            parts += [text[done:start], f" {ID_MARK}{len(ids)}" + " " * (text[end : end + 1] not in ("'", "\u2019"))]
            ids.append(found)
            done = end
    return "".join(parts) + text[done:], ids


def tidied(text: str) -> str:
    text = " ".join(text.lower().split())
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _NUMBER_WORD.sub(_digits, text)
    for pattern, replacement in _FRACTIONS:
        text = pattern.sub(replacement, text)
    return text


def words_of(text: str) -> list[str]:
    punctuated = re.sub(r"[;:()\[\]]| - ", " , ", re.sub(r"[?!]", " . ", text))
    return _WORD.findall(punctuated)


def respelled(word: str, known: Iterable[str]) -> str | None:
    """The one known word that is a slip of the finger away. First letters must agree: a cable is not a table."""
    if len(word) < 4 or not word.isalpha():
        return None
    from rapidfuzz.distance import OSA

    near = {each for each in known if each[0] == word[0] and len(each) > 3 and OSA.distance(word, each) <= 1}
    return min(near) if len({term_of(each) for each in near}) == 1 else None


def _possible_ids(text: str, surroundings: Surroundings) -> Iterator[tuple[int, int, list[str]]]:
    chunks = []
    for found in _CHUNK.finditer(text):
        if core := re.sub(r"['\u2019]s$", "", found[0].strip(_AROUND_AN_ID)):
            start = found.start() + found[0].index(core)
            chunks.append((start, start + len(core), core))
    nouns = surroundings.catalogue.labels.nouns
    for last, (start, end, core) in enumerate(chunks):
        word = core.lower()
        following = chunks[last + 1][2].lower() if last + 1 < len(chunks) else ""
        is_ordinary = word in KNOWN_WORDS or word in NUMBERS or term_of(word) in nouns
        # A bare number, or an everyday word, is an id only where the grammar leaves no other reading.
        if not (is_ordinary or re.fullmatch(r"[\d.]+", word)) or text[start - 1 : start] in ("#", '"', "`"):
            yield start, end, [core, word]
        if following in SPELLINGS or (word == "a" and core == "a" and term_of(following) in nouns):
            continue
        for first in range(max(0, last - _LONGEST_ID_WORDS + 1), last):
            # "2 m" is a length, even where something is called m2 or 2m.
            is_an_amount = word in SPELLINGS and chunks[last - 1][2][-1].isdigit()
            if is_an_amount or re.search(r"[,.;:?!]", text[chunks[first][1] : start]):
                continue
            parts = [chunk[2].lower() for chunk in chunks[first:last]] + [str(NUMBERS.get(word, word))]
            if term_of(" ".join(parts)) not in nouns and not all(part in KNOWN_WORDS for part in parts[:-1]):
                orders = [parts, parts[::-1]] if len(parts) == 2 and word.isalpha() and word not in NUMBERS else [parts]
                joined = [separator.join(order) for order in orders for separator in ("-", "_", " ", "")]
                yield chunks[first][0], end, [text[chunks[first][0] : end], *joined]


def _existing(spellings: set[str], surroundings: Surroundings) -> dict[str, str]:
    catalogue = surroundings.catalogue
    known = {each: catalogue.ids_by_lower_case[each] for each in spellings if each in catalogue.ids_by_lower_case}
    known |= {each: each for each in spellings if each in catalogue.by_id}
    if not catalogue.knows_every_id and (asked := {each: each for each in spellings if each not in known}):
        asked |= {each.upper(): each for each in asked if each.upper() not in asked}
        known |= {asked[id_]: id_ for id_ in surroundings.known_among(list(asked))}
    return known


def _digits(found: re.Match[str]) -> str:
    tens, word, unit = found.groups()
    if word == "one" and not tens and not unit:
        return found[0]
    return f"{NUMBERS.get(tens, 0) + NUMBERS[word]}{unit or ''}"


def _ordinal_word(digits: str) -> str:
    return next((word for word, place in ORDINALS.items() if place == int(digits)), f"{digits}th")
