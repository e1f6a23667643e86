"""Short ways to write rows and rules."""

START = 1_767_225_600.0


def point(id, label, x, y=0, **more):
    return {"id": id, "label": label, "x": x, "y": y, **more}


def box(id, label, x, y=0, size=(1, 1, 1), **more):
    return point(id, label, x, y, **dict(zip(("length", "width", "height"), size, strict=True)), **more)


def at(seconds, *rows):
    return [row | {"time": round(START + seconds, 6)} for row in rows]


def rule(every, must, name="rule", **more):
    return {"name": name, "every": every, "must": must, **more}


def rectangle(name, x0, y0, x1, y1, **more):
    return {"name": name, "polygon": [[x0, y0], [x1, y0], [x1, y1], [x0, y1]], **more}


def outcomes(check):
    """{entities: (outcome, measured)}"""
    found = (("unknown", check.unknown), ("violated", check.violations))
    return {tuple(each.entities): (outcome, each.measured) for outcome, findings in found for each in findings}


def spans(incidents):
    """(rule, entities, start, end) in seconds from START."""

    def seconds(time):
        return None if time is None else round(time.timestamp() - START, 3)

    return sorted(
        (each.rule, tuple(sorted(each.entities)), seconds(each.start), seconds(each.end)) for each in incidents
    )
