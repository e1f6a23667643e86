"""Which metric a description states. Where that is in doubt the answer is none, never a guess."""

import re

from mle.metrics import Metric, metric_named

_LONGEST_DESCRIPTION, _LONGEST_SENTENCE = 200_000, 1000
_CUE = re.compile(
    r"\b(evaluat\w+|scored|scoring|judged|graded|ranked|assessed|metric|your score|measured (by|using))\b"
)
_SECTION = re.compile(r"^[#* \t]{0,12}(?:evaluation|metrics?|scoring)\b[\w ]{0,20}[*: \t\r]{0,9}$", re.MULTILINE)
_ASIDE = re.compile(r"\b(baseline|benchmark|last year|previous)\b")
_DISMISSED = re.compile(r"\b(not|rather than|instead of|unlike)\b.*?(?=\bbut\b|[,;]|$)")
# Relatives of known metrics whose scores would be different, and metrics that are not computed here.
_UNKNOWN = re.compile(
    r"\b(dice|iou|intersection over union|pinball|laplace|crps|ranked probability|ndcg|concordance|bleu|rouge|haversine"
    r"|probabilistic f\w*|partial (area|auc)|pauc|scaled error|log of the mean|f ?0\.5|top ?\d+ (error|accuracy)"
    r"|f ?beta|global average precision|label ranking|kendall|sharpe|average median"
    r"|linear(ly)? weighted|(error|loss|mae|rmse)\W{1,3}weighted by|log(arithm)? of (the )?(rmse|mae)"
    r"|(absolute error|mae)\W{1,3}(between|of|on) (the )?(natural )?log(arithm)?s?"
    r"|(weighted|normali[sz]ed) (\w+ ){0,3}?(error|loss|auc|area|accuracy|correlation|rmse|mae|rmsle))\b"
)
# What comes before a metric that is turned round, as in "1 - AUC".
_FLIPPING = re.compile(r"\b((1|one|100) minus|negat(ive|ed)|inverse|reciprocal|complement)\W+((of|the)\W+)*")
_SQUARED = r"mean squared?"
_LOG_LOSS = r"(log(arithmic)? ?loss|cross entropy)"
_ROOT_ERROR = rf"(root (of (the )?)?{_SQUARED} (error|deviation)|\b(mc)?rmse\b)"
_BY_CLASS = r"(per class|(across|over) (\w+ ){0,2}classes)"
_F1 = r"\bf ?(1|score|measure)\b"
# In order: each takes its words out of the sentence, so that a more general name does not match them too.
_WORDINGS = {
    "rmsle": rf"root {_SQUARED} log\w* error|\b(mc)?rmsle\b|{_ROOT_ERROR}.{{0,40}}\blog ?(1p|\( ?1 ?\+).*",
    "rmspe": rf"root {_SQUARED} percent\w* error|\brmspe\b",
    "rmse_log": rf"{_ROOT_ERROR}.{{0,40}}\b(between|of|on|after taking) (the )?(natural )?log(arithm)?s?\b.*",
    "rmse": _ROOT_ERROR,
    "mse": rf"{_SQUARED} error|\bmse\b",
    "smape": r"symmetric mean absolute percent\w* error|\bsmape\b",
    "mape": r"mean absolute percent\w* error|\bmape\b",
    "median_absolute_error": r"median absolute error|\bmedae\b",
    "mae": r"mean absolute error|\bmae\b",
    "r2": r"\br ?\^?(2|²|squared)(?!\w)|coefficient of determination",
    "quadratic_kappa": r"quadratic(ally)? weighted (cohen'?s )?kappa|\bqwk\b",
    "kappa": r"cohen'?s kappa",
    "balanced_log_loss": rf"balanced {_LOG_LOSS}",
    "log_loss": _LOG_LOSS,
    "brier": r"\bbrier\b",
    "kl_divergence": r"kullback|\bkl divergence",
    "gini": r"\bgini\b",
    "map@": r"(mean average precision|\bmap) ?(@|at) ?(?P<top>[1-9]\d*)",
    "average_precision": r"area under the precision recall curve|\bpr auc\b|(?<!mean )average precision",
    "auc": r"area under (the )?(roc|receiver|curve)|\b(roc ?)?auc\b|\bauroc\b",
    "mcc": r"matthews? correlation|\bmcc\b",
    "spearman": r"spearman",
    "pearson": r"pearson",
    "f2": r"\bf ?2\b",
    "f1_macro": rf"macro.{{0,20}}{_F1}|{_F1}.{{0,30}}macro|^(?!.*(weighted|micro)).*?{_F1}.{{0,30}}{_BY_CLASS}",
    "f1_micro": rf"micro.{{0,20}}{_F1}|{_F1}.{{0,30}}micro",
    "f1_weighted": rf"weighted.{{0,12}}{_F1}",
    "f1_samples": rf"mean {_F1}",
    "f1": _F1,
    "word_jaccard": r"word level jaccard",
    "levenshtein": r"levenshtein",
    "balanced_accuracy": rf"balanced accuracy|accuracy,? averaged {_BY_CLASS}|(mean|average) per class accuracy",
}
# "Accuracy" is also an everyday word, so it counts only as the thing that submissions are scored on.
_ACCURACY = re.compile(
    r"\b(on|by|using|is|metric:?|evaluation:?|for|with)\s+((the|their|its|a|overall|total|mean|simple|multi ?class"
    r"|classification|categori[sz]ation|prediction)\s+)*accuracy\b(?! (of|in) (your|the|their) (forecast|estimate))"
    r"|^\W*((classification|categori[sz]ation) )?accuracy\W*$|(percent\w*|fraction|proportion) of [\w ]{0,50}\bcorrect"
)


def stated_metric(description: str) -> tuple[Metric | None, str]:
    """The metric and the sentence that states it, or None and the reason."""
    if not description.strip():
        return None, "there is no description, so the metric cannot be told."
    for sentence in _sentences_on_scoring(description):
        said = _DISMISSED.sub("", sentence)
        if unknown := _UNKNOWN.search(said):
            return None, f'the description speaks of "{unknown[0]}", which is not a metric that is computed here.'
        if flipped := _flipped_metric(said):
            return None, f'the description speaks of "{flipped}", which turns a metric round and is not computed here.'
        named = _metrics_in(said)
        if len({(metric.higher_is_better, metric.needs) for metric in named}) > 1:
            return None, f"the description names {' and '.join(m.name for m in named)}, so the metric cannot be told."
        if named:
            return named[0], f'the description: "{sentence[:200]}"'
    return None, "the description names no metric that is known here."


def _sentences_on_scoring(description: str) -> list[str]:
    """Those under a heading such as Evaluation if there is one, and otherwise any that speak of scoring."""
    lowered = description[:_LONGEST_DESCRIPTION].lower()
    text = re.sub(r"\]\(\S{0,500}\)|https?://\S+|</?\w[^<>]{0,200}>|\\(text|mathrm)\b|[\[\]`$\\{}]", "", lowered)
    text = re.sub(r"(?<![\w.-])(1|100)(\.0)? ?[-\u2010-\u2015\u2212] ?", r"\1 minus ", text)
    text = re.sub(r"[-_\u2010-\u2015]", " ", text).replace("\u2019", "'")
    headings = list(_SECTION.finditer(text))
    if not headings:
        return [sentence for sentence in _sentences(text) if _CUE.search(sentence)]
    chosen = []
    for heading in headings:
        body = re.split(r"^#+ *(?:submission|timeline|prize|data|citation)", text[heading.end() :], flags=re.M)[0]
        sentences = [each for each in _sentences(body[:3000]) if _CUE.search(each) or not _ASIDE.search(each)]
        chosen += [sentence for place, sentence in enumerate(sentences) if place == 0 or _CUE.search(sentence)]
    return chosen


def _sentences(text: str) -> list[str]:
    pieces = re.split(r"(?<=[.!?])\s+|\n[ \t\r]*\n|\n(?=#)", re.sub(r":\s+", ": ", text.replace("*", "")))
    return [" ".join(piece.split())[:_LONGEST_SENTENCE] for piece in pieces if piece.strip()]


def _flipped_metric(sentence: str) -> str | None:
    for flipping in _FLIPPING.finditer(sentence):
        for wording in (*_WORDINGS.values(), "accuracy"):
            if metric := re.match(rf"((mean|average|macro) )?({wording})", sentence[flipping.end() :]):
                return flipping[0] + metric[0]
    return None


def _metrics_in(sentence: str) -> list[Metric]:
    found = []
    rest = sentence
    for name, wording in _WORDINGS.items():
        if match := re.search(wording, rest):
            found.append((match.start(), metric_named(name + (match.groupdict().get("top") or ""))))
            rest = re.sub(wording, lambda taken: " " * len(taken[0]), rest)
    if not found and _ACCURACY.search(sentence):
        return [metric_named("accuracy")]
    return [metric for _, metric in sorted(found, key=lambda pair: pair[0])]
