"""What the agent says of itself."""

from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)

from graph_service import __version__

_TABLES = ["text/csv", "application/json", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"]
_DOCUMENTS = ["text/plain", "application/pdf"]


def agent_card(url: str, *, needs_token: bool) -> AgentCard:
    bearer = HTTPAuthSecurityScheme(scheme="Bearer", description="From `groundgraph tokens create`.")
    return AgentCard(
        name="Groundgraph",
        description="Answers questions about real places by computing on a measured 3D model of each, and says when it "
        "cannot tell. Send files as bytes: a URL is never fetched. Message metadata may set world, at, timezone, "
        "options, speaker, asker, output_format, clarify, minutes, metric and targets.",
        version=__version__,
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=version) for version in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(streaming=True, push_notifications=False),
        security_schemes={"token": SecurityScheme(http_auth_security_scheme=bearer)} if needs_token else {},
        security_requirements=[SecurityRequirement(schemes={"token": StringList()})] if needs_token else [],
        default_input_modes=[*_DOCUMENTS, *_TABLES, "image/jpeg", "image/png", "video/mp4"],
        default_output_modes=["text/plain", "application/json"],
        skills=[
            AgentSkill(
                id="ask",
                name="Answer a question about a place",
                description="Counts, distances, positions, history and safety rules, in a stored world or in attached "
                "tables (label, x, y), images or video. It takes a required output format, also under the headings "
                "# Question, # Input Data and # Output Format. The answer comes with its confidence and evidence.",
                tags=["spatial", "safety", "measurement"],
                examples=["How many pallets are within 3 m of the exit?", "Was anyone too close to a forklift today?"],
            ),
            AgentSkill(
                id="propose-rules",
                name="Propose safety rules from words",
                description="Turns rules in text or a PDF into YAML rules for a person to check. Nothing is added.",
                tags=["safety", "rules"],
                examples=["Propose rules: People must keep 3 m from moving forklifts."],
                input_modes=_DOCUMENTS,
            ),
            AgentSkill(
                id="compete",
                name="Make a submission for a machine-learning competition",
                description="Takes a Kaggle or MLE-bench archive, audits it for leaks, and returns submission.csv with "
                "a cross-validated score. How it was made is kept under the id of the run.",
                tags=["machine learning", "kaggle", "mle-bench"],
                examples=["Make a submission for the attached competition."],
                input_modes=["application/gzip", "application/zip", "text/csv"],
                output_modes=["text/csv", "application/json"],
            ),
        ],
    )
