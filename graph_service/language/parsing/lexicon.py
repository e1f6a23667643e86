"""The English that the parser knows, apart from a world's own names. Alternatives are separated by `|`."""

from typing import Any, Literal

from graph_service.language import colours

Kind = Literal[
    "id", "label", "zone", "rule", "attribute", "value", "colour", "number", "amount", "ordinal", "relation", "side",
    "rank", "state", "compare", "breach", "handled", "facing", "standing", "not", "it", "one", "thing", "who", "me",
    "room", "the", "a", "all", "other", "is", "that", "with", "and", "or", "of", "from", "than", "stop", "cue",
    "link", "activity", "correction", "filler", "unknown",
]  # fmt: skip

ID_MARK = "§"

_RELATIONS = {
    "on": "on|on top of|on the top of|atop|upon|onto|ontop of|ontop|on top",
    "supports": "supporting|supports|holding up|holds up",
    "above": "above|over|overhead of|higher up than",
    "under": "under|below|beneath|underneath|at the bottom of",
    "inside": "in|inside|inside of|into|within",
    "contains": "containing|contains|contain|holding|holds|hold|includes|carrying|carries",
    "next_to": "next to|beside|besides|adjacent to|adjacent|alongside|next|nest to|to the side of|side by side with",
    "near": "near|near to|by|close to|close by|nearby|at|around|towards|toward|on the side of|surrounded by",
    "closest": "closest|nearest|closer|nearer|closes|closet to",
    "farthest": "farthest|furthest|farther|further|furtherest|fartherest|most distant|most far",
    "far": "far from|far away from|away from|far away",
    "against": "against|up against|touching|touches|along|attached to|leaning on|off",
    "front": "in front of|infront of|in front|infront|in the front of|ahead of|before",
    "behind": "behind|in back of|on the back of|at the back of|in the back of|to the back of",
    "between": "between|in between|inbetween|in the midst of",
    "opposite": "opposite|opposite of|opposite to|opposite from|across from|across|across the room from|"
    "opposite side of the room from|opposite side of the room as|opposite side from|"
    "opposite side of|opposite wall from|opposite wall of|other side of",
    "same_wall": "same wall as|same wall with|same side as|same side of the room as",
    "facing": "faces|pointing at|pointed at|pointing towards|turned towards",
    "visible_from": "visible from|visible to|in sight of|in view of|seen from|seen by",
    "blocking": "blocking|blocks|obstructing|obstructs|in the way of",
}
_SIDES = {
    "left": "left|leftmost|left most|lefthand|far left|farthest left|furthest left|farthest to the left|"
    "furthest to the left|farthest on the left|furthest on the left|most left",
    "right": "right|rightmost|right most|righthand|far right|farthest right|furthest right|farthest to the right|"
    "furthest to the right|farthest on the right|furthest on the right|most right",
    "middle": "middle|center|centre|central|centered",
    "corner": "corner|corners",
    "end": "end|ends|head|foot",
    "top": "top|upper|topmost|uppermost|high|higher|highest|elevated|up high|high up|raised",
    "bottom": "bottom|lower|lowest|low|bottommost",
    "front": "front|frontmost",
    "back": "back|rear|far|backmost",
}
# What is ranked and whether the most comes first; then the plain words, and those that single one out.
_RANKS = {
    ("size", True): ("big|large|huge|giant|double|full size", "bigger|biggest|larger|largest"),
    ("size", False): ("small|little|tiny|mini", "smaller|smallest|tiniest|littlest"),
    ("height", True): ("tall", "taller|tallest"),
    ("height", False): ("short", "shorter|shortest"),
    ("length", True): ("long|wide", "longer|longest|wider|widest"),
    ("length", False): ("narrow|skinny|thin|slim|slender", "narrower|narrowest|skinnier|skinniest|thinner|thinnest"),
    ("slenderness", True): ("rectangular|rectangle|oblong|oval", ""),
    ("slenderness", False): ("square|round|circular|circle", ""),
    ("weight", True): ("heavy", "heavier|heaviest"),
    ("speed", True): ("fast", "faster|fastest|quickest"),
    ("speed", False): ("slow", "slower|slowest"),
    ("incidents", True): ("", "most"),
}
_STATES = {
    ("alone", True): "alone|by itself|on its own|lone|isolated|solitary|single|sole|by themselves|separate|stand alone",
    ("empty", True): "empty|unloaded|bare|vacant",
    ("empty", False): "loaded|occupied",
    ("on_floor", True): "on the floor|on the ground|on floor|on ground|at floor level",
    ("on_floor", False): "off the floor|off the ground",
    ("moving", True): "moving|in motion|driving around|walking around",
    ("moving", False): "parked|stopped|stationary|standing still|idle",
    ("moved", True): "moved|move|shifted|relocated",
    ("added", True): "added|appeared|appear",
    ("removed", True): "removed|disappeared|disappear|taken away|went missing",
    ("blocked", True): "blocked|obstructed",
    ("blocked", False): "clear|unblocked|unobstructed|accessible",
    ("graspable", True): "graspable|grabbable|can pick up|can i pick up|can be picked up|i can grab|can i grab",
    ("container", True): "can hold things|to put things in|can put things in|can hold something",
}
_COMPARISONS = {
    "more": "more than|greater than|exceeding|exceeds|beyond|further than|farther than",
    "less": "less than|fewer than|closer than|nearer than",
    "at_least": "at least|no less than|no closer than|no fewer than",
    "at_most": "at most|no more than|up to|no further than|no farther than",
}
_BREACHES = {
    "too close": "too close|too near|dangerously close",
    "near miss": "near miss|near misses|close call|close calls|near collision|near collisions",
    "speed": "speeding|sped|overspeed|too fast|over the speed limit|speed limit|speed violation|speed violations",
    "any": "breaking|break|breaks|broke|broken rules|violating|violate|violates|violated|violation|violations|"
    "incident|incidents|breach|breaches|rule|rules|unsafe|alert|alerts|infraction|infractions",
}
_PLAIN: dict[Kind, str] = {
    "facing": "you are facing|you were facing|i am facing|your facing|"
    "facing|face|looking at|look at|looking toward|looking towards|look toward|look towards|staring at|"
    "viewing|looking directly at|looking straight at|facing toward|facing towards|looking into|looking out|using|"
    "standing in front of|stand in front of|stood in front of|looking in|faced|looking to|looking",
    "standing": "standing at|standing by|standing in|stand at|stand by|stand in|stood at|stood in|standing near|"
    "standing next to|standing with|looking from|entering|enter|walk in|walk into|walking in|walking into|coming in|"
    "come in|walk through|back to|back is to|back against|back is against|you are sitting on|you are sitting in|"
    "you were sitting on|you were sitting in|you are sitting at|you sit on|you sit in|you sit at|you are in|"
    "you are at|i am at|i am by|you are lying on|you were lying on|you are laying in|you were laying in",
    "not": "not|no|never|neither|nor|without|missing|lacking|outside|outside of|out of|"
    "except|except for|ignore|other than|apart from|excluding",
    "it": "it|them|its|itself",
    "one": "one|ones|option",
    "thing": "thing|things|object|objects|item|items|anything|something|everything|stuff|what|entity|entities",
    "who": "who|whom|anyone|anybody|someone|somebody|everyone|everybody",
    "me": "me|myself|us",
    "room": "room|building|warehouse|site|scene|place|facility|world|space|store|shop|house|plant floor",
    "the": "the|this|these|those|my|your|our|their|his|her",
    "a": "a|an|any|some|either",
    "all": "all|every|each|both",
    "other": "other|another|others",
    "is": "is|are|was|were|be|been|being|am|does|do|did|would|will|should",
    "that": "that|which|where|whose",
    "with": "with|has|have|having|had|wearing|wear|wears|wore|got",
    "and": "and|but|also|plus",
    "or": "or",
    "of": "of|among|amongst",
    "from": "from|to|away|radius",
    "than": "than",
    "stop": ",|.",
    "cue": "choose|select|pick|find|locate|want|correct|chose|looking for|look for|target|need|click|get|grab|bring",
    "correction": "i mean|i meant|sorry|no wait|wait|rather|or rather|oops|scratch that|make that|correction",
    "filler": "please|you|i|we|they|there|here|if|when|while|as|so|then|just|only|very|directly|immediately|immediate|"
    "exactly|almost|slightly|really|located|situated|positioned|placed|sitting|sits|sit|standing|stands|stand|lying|"
    "laying|lies|resting|rests|hanging|hangs|hung|mounted|stored|kept|installed|present|found|set|pair|group|row|"
    "side|sides|hand|area|zone|section|part|colored|coloured|color|colour|shaped|sized|currently|now|right now|"
    "at the moment|at present|atm|still|in total|total|altogether|overall|whole|entire|tucked|pushed|up|"
    "can see|see|for|on site|onsite|involved|involving|involve|ever|thanks|working|straight|way|more|id|number|"
    "on shift|on duty|on hand|going|go|side by side|pulled|butted|hanged|portion|edge|through|completely|parts|"
    "kind|type",
}
# Of the words above that are passed over, those that say something which no plan holds.
WEIGHTY = frozenset(
    (
        "need|want|correct|should|would|will|only|just|almost|slightly|completely|more|"
        "pair|set|group|row|kind|type|edge|parts|portion|part"
    ).split("|")
)
WEIGHTY_OF_PEOPLE = frozenset("sitting|sits|sit|lying|laying|lies|resting|rests|hanging".split("|"))
WEIGHTY_OF_THINGS = frozenset({"working", "on duty", "on shift"})
WEIGHTY_WITHOUT_A_PLACE = WEIGHTY_OF_PEOPLE | {"working", "standing", "stand", "stands", "mounted", "hung"}
# Postures, as labels and attributes state them.
ON_FEET = frozenset({"standing", "walking", "running"})
OFF_FEET = frozenset("sitting|seated|lying|laying|fallen|kneeling|crouching|squatting".split("|"))
ORDINALS = {
    word: place
    for place, word in enumerate(("first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth").split("|"), 1)
}
NUMBERS = {
    word: value
    for value, word in enumerate(
        (
            "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|"
            "fifteen|sixteen|seventeen|eighteen|nineteen|twenty"
        ).split("|")
    )
} | {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}

ATTRIBUTE_WORDS = {
    "weight": "weigh|weighs|weighing|mass",
    "vest": "hi vis|hi viz|high vis|hi vis vest|safety vest|high visibility vest",
    "hard hat": "hardhat|hardhats|hat|hats",
    "damaged": "broken",
    "open": "opened",
}
OPPOSITES = {"open": "closed|shut", "damaged": "undamaged|intact", "locked": "unlocked", "occupied": "free"}

QUESTION_WORDS = frozenset(
    (
        "how|many|much|count|distance|gap|clearance|apart|length|width|height|dimension|longest|"
        "speed|average|travel|walked|travelled|traveled|going|safe|last|seen|list|show|tell|"
        "give|close|long|time|spend|spent|went|through|been|enter|entered|visit|visited|take|"
        "took|their|changed|rules|zones|quadrants|refer|plane|origin|degrees|turn|order|point|"
        "measuring|measured|positive|axis|headcount|times|fit"
    ).split("|")
)


def _phrases() -> dict[tuple[str, ...], tuple[Kind, Any]]:
    groups: list[tuple[Kind, Any, str]] = [(kind, None, words) for kind, words in _PLAIN.items()]
    groups += [("relation", name, words) for name, words in _RELATIONS.items()]
    groups += [("side", name, words) for name, words in _SIDES.items()]
    groups += [("state", state, words) for state, words in _STATES.items()]
    groups += [("compare", name, words) for name, words in _COMPARISONS.items()]
    groups += [("breach", topic, words) for topic, words in _BREACHES.items()]
    for (by, most), (plain, singling) in _RANKS.items():
        groups += [("rank", (by, most, False), plain), ("rank", (by, most, True), singling)]
    groups += [("colour", name, name) for name in colours.NAMES]
    groups += [("colour", name, word) for word, name in colours.OTHER_NAMES.items()]
    groups += [("ordinal", place, word) for word, place in ORDINALS.items()]
    for verb in ("used", "touched", "handled", "picked up", "moved", "put down", "had"):
        groups += [
            ("handled", True, f"i {verb} last|i last {verb}|i just {verb}|i {verb} most recently"),
            ("handled", False, f"{verb} last|last {verb}|most recently {verb}"),
        ]
    return {
        tuple(phrase.split()): (kind, value) for kind, value, words in groups for phrase in words.split("|") if phrase
    }


PHRASES = _phrases()
KNOWN_WORDS = frozenset(word for phrase in PHRASES for word in phrase) | QUESTION_WORDS
