"""The leak audit: checks in code, run before any script."""

from mle.audit.checks import audit
from mle.audit.findings import Finding, Remedy, Safeguards

__all__ = ["Finding", "Remedy", "Safeguards", "audit"]
