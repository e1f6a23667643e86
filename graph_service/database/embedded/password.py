"""Generates a home's password and gives it to a new store."""

import secrets
import tempfile
from pathlib import Path

from graph_service.database.embedded.home import Home, write_privately
from graph_service.database.embedded.java import Jdk
from graph_service.errors import Unavailable


def ensure_password(home: Home, jdk: Jdk, class_path: Path) -> None:
    if _user_folders(home)[0].exists():
        if not home.password_file.exists():
            raise Unavailable(f"{home.password_file} is missing. {password_remedy(home)}")
        return
    password = secrets.token_hex(16)
    # Through a file, because any user of the machine can read a command line.
    with tempfile.TemporaryDirectory(dir=home.folder) as folder:
        write_privately(Path(folder, "arguments"), f"org.neo4j.cli.AdminTool dbms set-initial-password {password}")
        jdk.run(
            "java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            class_path,
            "@arguments",
            folder=Path(folder),
            failure=f"Could not set Neo4j's password. If the jars in {class_path.parent} are damaged, delete it.",
            NEO4J_HOME=str(home.neo4j),
            NEO4J_CONF=folder,
        )
    write_privately(home.password_file, password)


def password_remedy(home: Home) -> str:
    users, their_log = _user_folders(home)
    return (
        f"Write Neo4j's password into {home.password_file}. For a new password, run `groundgraph stop` "
        f"and delete {users} and {their_log}, which hold no worlds."
    )


def _user_folders(home: Home) -> list[Path]:
    return [home.neo4j / "data" / kind / "system" for kind in ("databases", "transactions")]
