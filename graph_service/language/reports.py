"""Answers from a world's rules and history."""

from graph_service.language import plan as p
from graph_service.language.answer import CannotTell
from graph_service.language.inquiry import Inquiry
from graph_service.language.result import Result
from graph_service.language.thing import Thing


def breaches(inquiry: Inquiry, question: p.Breaches) -> Result:
    raise CannotTell("I cannot yet answer from rules")


def travel(inquiry: Inquiry, question: p.Travel, thing: Thing) -> Result:
    raise CannotTell("I cannot yet answer about a period")


def dwell(inquiry: Inquiry, question: p.Dwell, thing: Thing) -> Result:
    raise CannotTell("I cannot yet answer about a period")
