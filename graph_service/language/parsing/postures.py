"""Whose "standing by" or "facing" it is: the speaker's, which sets a viewpoint, or that of the things asked about."""

from collections.abc import Sequence

from graph_service.language.parsing.phrases import kind_at
from graph_service.language.parsing.tokens import Tagger, Token

STANDING = ("standing", "stand", "stands", "stood")
_FACING = ("facing", "face", "facing toward", "facing towards", "faced")
_SPEAKERS = ("i", "you", "your", "we")
_SETTING_THE_SCENE = (*_SPEAKERS, "if", "when", "while", "as")
_NOUNS = ("label", "id", "who", "thing", "one")
_PLACING = ("relation", "side", "compare", "amount", "zone", "state", "breach")
_PLACES = ("here", "there", "on site", "onsite", "outside", "outside of")


def reassigned(tokens: Sequence[Token], tagger: Tagger, *, literal: bool) -> list[Token]:
    """With each viewpoint word that is said of things turned into a relation, or else into a word not understood."""
    result: list[Token] = []
    has_subject = is_the_speakers = False
    for place, token in enumerate(tokens):
        if token.kind == "stop":
            has_subject = is_the_speakers = False
        has_subject |= token.kind in _NOUNS and not is_the_speakers
        if token.kind not in ("facing", "standing"):
            result.append(token)
        elif is_the_speakers or not has_subject or _names_the_speaker(tokens, place):
            is_the_speakers = True
            result.append(token)
        elif literal or "zone" in (kind_at(tokens, place + 1), kind_at(tokens, place + 2)):
            result += _of_things(token, tagger)
        else:
            result.append(token)
    return result


def says_where(tokens: Sequence[Token], place: int) -> bool:
    """Whether the verb there only leads to a place, as in "standing by the door" and not in "who is standing"."""
    rest = (each for each in tokens[place + 1 :] if each.kind != "filler" or each.text in (*_PLACES, "up"))
    following = next(rest, None)
    if following is None or (tokens[place].text == "working" and following.text in ("on", "under", "against")):
        return False
    return following.kind in _PLACING or following.text in _PLACES


def _names_the_speaker(tokens: Sequence[Token], place: int) -> bool:
    before = next((each.text for each in reversed(tokens[:place]) if each.kind != "is"), "")
    return tokens[place].text.split()[0] in _SPEAKERS or before in _SETTING_THE_SCENE


def _of_things(token: Token, tagger: Tagger) -> list[Token]:
    verb, *rest = token.text.split()
    if verb in STANDING:
        place = ["next", "to"] if rest == ["with"] else rest
        return [*tagger.tag(["standing"]), *tagger.tag(place)]
    if token.text in _FACING:
        return [Token("relation", "facing", token.text)]
    return [Token("activity", None, token.text)]
