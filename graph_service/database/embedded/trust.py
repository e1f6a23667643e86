"""Lets a fetched JDK trust what the machine trusts, such as a company's own certificate authority."""

import ssl
from contextlib import suppress
from pathlib import Path

from graph_service.database.embedded.java import Jdk


def trust_store_options(jdk: Jdk, folder: Path) -> str:
    """Options for a Java program that runs in `folder`. Relative, because Maven splits its options at spaces."""
    (folder / "system.pem").write_text("".join(map(ssl.DER_cert_to_PEM_cert, _system_authorities())), encoding="ascii")
    jdk.run(
        "java",
        Path(__file__).with_name("TrustStore.java"),
        "system.pem",
        "trust-store",
        folder=folder,
        failure="Java could not read this machine's certificates. Install a JDK (17 or later) yourself.",
    )
    return "-Djavax.net.ssl.trustStore=trust-store -Djavax.net.ssl.trustStorePassword=changeit"


def _system_authorities() -> list[bytes]:
    context = ssl.create_default_context()
    # OpenSSL reads its folder of certificates only on demand, so they are not listed until loaded.
    if folder := ssl.get_default_verify_paths().capath:
        for file in Path(folder).glob("*.[0-9]"):
            with suppress(OSError):
                context.load_verify_locations(file)
    return context.get_ca_certs(binary_form=True)
